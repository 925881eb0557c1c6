"""The billing system: invoices and credit notes in SQLite."""

import os
import sqlite3
from collections.abc import Generator
from contextlib import closing, contextmanager

SCHEMA = """
create table if not exists invoices (id text primary key, customer_id text, total_cents int);
create table if not exists credits (
    id integer primary key, invoice_id text, cents int, reason text, key text unique
);
insert or ignore into invoices values ('inv_1', 'ada', 4500), ('inv_2', 'grace', 900);
"""


@contextmanager
def transaction() -> Generator[sqlite3.Connection]:
    """Commits at its end, unless something is raised."""
    with closing(sqlite3.connect(os.environ["BILLING_DB"])) as db, db:
        db.executescript(SCHEMA)
        db.execute("begin immediate")
        yield db


def amounts(db: sqlite3.Connection, customer: str, id: str) -> tuple[int, int] | None:
    """What was billed, and what has been credited."""
    credited = "select coalesce(sum(cents), 0) from credits where invoice_id = :id"
    query = f"select total_cents, ({credited}) from invoices where id = :id and customer_id = :who"
    row: tuple[int, int] | None = db.execute(
        query, {"id": id, "who": customer}
    ).fetchone()
    return row
