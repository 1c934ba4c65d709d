"""history_copies.py STORE COUNT: copies the one stored session back over a year, and prints the count of events."""

import sqlite3
import sys

count = int(sys.argv[2])
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA synchronous = OFF")
((original,),) = database.execute("SELECT id FROM sessions")
for number in range(count - 1, 0, -1):
    values = {"old": original, "new": f"ses_{number * 7919 % count:016}", "ago": number * 365 * 86_400_000 // count}
    values["topic"] = f"On topic{number}x: [[bench"
    database.execute(
        """INSERT INTO events SELECT NULL, :new, seq,
             json_set(replace(replace(body, :old, :new), '[[bench', :topic), '$.timeMs', (body ->> '$.timeMs') - :ago)
           FROM events WHERE root_id = :old ORDER BY seq""",
        values,
    )
    database.execute(
        """INSERT INTO sessions SELECT :new, :new, '', workspace, agent, title, status, created_ms - :ago,
             updated_ms - :ago, NULL FROM sessions WHERE id = :old""",
        values,
    )
    if number % 100 == 1:
        database.commit()
print(*database.execute("SELECT count(*) FROM events").fetchone())
database.close()
