"""Makes opencode.db and its log, with SQLite itself. Run it in this folder.

The pages are small, so that the trees are deep and rows overflow. The sample session is only
in the log, which ends in a transaction that was not committed.
"""
import json
import os
import shutil
import sqlite3
import tempfile

sample = json.load(open("../../../../../testdata/opencode.json"))
path = os.path.join(tempfile.mkdtemp(), "opencode.db")
db = sqlite3.connect(path)
db.executescript("""
PRAGMA page_size = 512;
PRAGMA journal_mode = WAL;
CREATE TABLE `credential` (`id` text PRIMARY KEY, `value` text NOT NULL);
CREATE TABLE `session` (`id` text PRIMARY KEY, `project_id` text NOT NULL, `parent_id` text, `slug` text DEFAULT 'a, (b)',
    `directory` text, `title` text, `version` text, `time_created` integer, `time_updated` integer,
    CONSTRAINT `fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`));
CREATE TABLE `message` (`id` text PRIMARY KEY, `session_id` text, `time_created` integer, `data` text);
CREATE TABLE `part` (`id` text PRIMARY KEY, `message_id` text, `session_id` text, `data` text);
CREATE INDEX `message_session_idx` ON `message` (`session_id`,`time_created`,`id`);
CREATE INDEX `part_session_idx` ON `part` (`session_id`);
INSERT INTO credential VALUES ('key', 'not a real secret');
""")


def data(record):
    return json.dumps({k: v for k, v in record.items() if k not in ("id", "sessionID", "messageID")}, separators=(",", ":"))


def add_session(id, directory, parent=None):
    info = sample["info"]
    db.execute("INSERT INTO session (id, project_id, parent_id, slug, directory, title, version, time_created, time_updated) VALUES (?,?,?,?,?,?,?,?,?)",
               (id, info["projectID"], parent, info["slug"], directory, info["title"], info["version"], *info["time"].values()))


# Twenty sessions take turns to add a prompt, which names both. The last of each session is long.
for s in range(20):
    add_session(f"ses_{s:02}", "/home/ada/other")
add_session("ses_child", "/home/ada/other", "ses_00")
for m in range(5):
    for s in range(20):
        db.execute("INSERT INTO message VALUES (?,?,?,?)", (f"msg_{s}_{m}", f"ses_{s:02}", m, data({"role": "user"})))
        text = f"{s}.{m}" + "x" * (40 * s if m == 4 else 0)
        db.execute("INSERT INTO part VALUES (?,?,?,?)", (f"prt_{s}_{m}", f"msg_{s}_{m}", f"ses_{s:02}", data({"type": "text", "text": text})))
db.commit()
db.execute("ALTER TABLE session ADD COLUMN `cost` real")
db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

session = sample["info"]["id"]
add_session(session, sample["info"]["directory"])
db.execute("UPDATE session SET cost = 0.25 WHERE id = ?", (session,))
for message in reversed(sample["messages"]):
    info = message["info"]
    db.execute("INSERT INTO message VALUES (?,?,?,?)", (info["id"], session, info["time"]["created"], data(info)))
    for part in reversed(message["parts"]):
        db.execute("INSERT INTO part VALUES (?,?,?,?)", (part["id"], info["id"], session, data(part)))
db.commit()

committed = os.path.getsize(path + "-wal")
db.execute("PRAGMA cache_size = 1")
db.execute("UPDATE part SET data = replace(data, 'x', 'y')")
assert os.path.getsize(path + "-wal") > committed
shutil.copy(path, "opencode.db")
shutil.copy(path + "-wal", "opencode.db-wal")
