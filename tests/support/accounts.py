"""Accounts that are put straight into the store."""

import sqlite3
from contextlib import closing

import msgspec

from agentic_desktop.model.accounts import Account


def store_work_account(stage, access):
    """It has no server and no secret."""
    account = Account(name="work", provider="standard", address="me@example.org", access=(access,))
    with closing(sqlite3.connect(stage.rig.locations.store)) as database, database:
        database.execute("INSERT INTO accounts VALUES ('work', ?)", [msgspec.json.encode(account).decode()])
