"""Credit part or all of an invoice to the customer."""

import sqlite3

import books
from generated import Reconciliation, Succeeded
from generated.tools.credit_invoice import Context, Input, Output


def ensure_room(db: sqlite3.Connection, input: Input, ctx: Context) -> None:
    found = books.amounts(db, ctx.principal.id, input.invoice_id)
    total, credited = found or ctx.fail("INVOICE_NOT_FOUND")
    if input.amount_cents > total - credited:
        ctx.fail("TOO_MUCH", {"left_cents": total - credited})


def check(input: Input, ctx: Context) -> None:
    """Nobody is asked to approve a credit that could not be made."""
    with books.transaction() as db:
        ensure_room(db, input, ctx)


def run(input: Input, ctx: Context) -> Output:
    with books.transaction() as db:
        ensure_room(db, input, ctx)
        note = (input.invoice_id, input.amount_cents, input.reason, ctx.idempotency_key)
        insert = "insert into credits values (null, ?, ?, ?, ?) returning id"
        [id] = db.execute(insert, note).fetchone()
    return Output(credit_id=id)


def reconcile(input: Input, ctx: Context) -> Reconciliation[Output]:
    """Taking the write lock waits out an attempt that is still under way."""
    with books.transaction() as db:
        query = "select id from credits where key = ?"
        row = db.execute(query, [ctx.idempotency_key]).fetchone()
    return Succeeded(Output(credit_id=row[0])) if row else "failed"
