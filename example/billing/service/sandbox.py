"""The world in which the generated tests run the executors."""

import os
import tempfile

import books

folder = tempfile.TemporaryDirectory()
os.environ["BILLING_DB"] = os.path.join(folder.name, "books.db")


def set_up() -> None:
    with books.transaction() as db:
        db.execute("delete from credits")


def snapshot() -> object:
    with books.transaction() as db:
        tables: dict[str, object] = {}
        for table in ("invoices", "credits"):
            rows = db.execute(f"select * from {table}")
            columns = [column[0] for column in rows.description]
            tables[table] = [dict(zip(columns, row, strict=True)) for row in rows]
        return tables
