"""Reaching into the store, for what no client can do, such as making time pass."""

import sqlite3
from contextlib import closing

DAY_MS = 86_400_000


def sql(world, statement, *values):
    with closing(sqlite3.connect(world.data / "store.db")) as database, database:
        return database.execute(statement, values).fetchall()


def move_back(world, session, days):
    """Makes one session, and all the events of the tree if it is a root, so much older."""
    sql(world, "UPDATE sessions SET updated_ms = updated_ms - ? WHERE id = ?", days * DAY_MS, session)
    moved = "json_set(body, '$.timeMs', (body ->> '$.timeMs') - ?)"
    sql(world, f"UPDATE events SET body = {moved} WHERE root_id = ?", days * DAY_MS, session)
