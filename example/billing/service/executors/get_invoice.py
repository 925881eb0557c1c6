"""Read one of the customer's invoices."""

import books
from generated.tools.get_invoice import Context, Input, Output


def run(input: Input, ctx: Context) -> Output:
    with books.transaction() as db:
        found = books.amounts(db, ctx.principal.id, input.invoice_id)
    total, credited = found or ctx.fail("INVOICE_NOT_FOUND")
    return Output(total_cents=total, credited_cents=credited)
