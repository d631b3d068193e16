"""The journal's tables. A released migration never changes: add the next one."""

from vaultcollab.format.names import comparable
from vaultcollab.store.vault.layout import log_of


def reversed_path(path: str) -> str:
    """Backwards, so that an index can find a path by its ending."""
    return f"/{path.casefold()}"[::-1]


FUNCTIONS = {"log_of": log_of, "reversed_path": reversed_path, "comparable": comparable}  # that SQL calls
MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

    CREATE TABLE notes (
        path TEXT PRIMARY KEY, spelling BLOB, original TEXT NOT NULL, target TEXT NOT NULL,
        role TEXT NOT NULL, stamp TEXT NOT NULL, doubtful INTEGER NOT NULL, sha256 TEXT NOT NULL,
        seen_at REAL NOT NULL, gone_at REAL, version TEXT NOT NULL, title TEXT NOT NULL,
        trace TEXT NOT NULL, takes_footer INTEGER NOT NULL, facts TEXT NOT NULL
    );
    CREATE INDEX notes_stamps ON notes (gone_at, path, doubtful, stamp);
    CREATE INDEX notes_by_version ON notes (version);
    CREATE INDEX notes_by_original ON notes (original);
    CREATE INDEX notes_by_role ON notes (role);
    CREATE TABLE problems (
        path TEXT, code TEXT, since REAL NOT NULL, told INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (path, code)
    ) WITHOUT ROWID;
    CREATE TABLE versions (path TEXT, version TEXT, content BLOB NOT NULL, UNIQUE (path, version));

    CREATE TABLE unread (
        path TEXT, agent TEXT, version TEXT NOT NULL, PRIMARY KEY (path, agent)
    ) WITHOUT ROWID;
    CREATE INDEX unread_by_agent ON unread (agent);
    CREATE TABLE receipts (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT, agent TEXT, version TEXT,
        UNIQUE (path, agent, version)
    );
    CREATE TABLE typed (
        path TEXT, agent TEXT, mark TEXT, version TEXT NOT NULL, at REAL NOT NULL, in_ledger INTEGER NOT NULL,
        PRIMARY KEY (path, agent, mark)
    ) WITHOUT ROWID;
    CREATE INDEX typed_for_ledger ON typed (in_ledger) WHERE NOT in_ledger;
    CREATE TABLE reads (
        path TEXT, agent TEXT, version TEXT NOT NULL, PRIMARY KEY (path, agent)
    ) WITHOUT ROWID;
    CREATE TABLE posts (id TEXT PRIMARY KEY, path TEXT, agent TEXT, text TEXT, trace TEXT, at REAL);

    CREATE TABLE events (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, kind TEXT NOT NULL, path TEXT NOT NULL,
        target TEXT NOT NULL, title TEXT NOT NULL, actor TEXT NOT NULL, trace TEXT NOT NULL,
        urgent INTEGER NOT NULL, excerpt TEXT NOT NULL, detail TEXT NOT NULL, settled_at REAL,
        dispatched INTEGER NOT NULL
    );
    CREATE INDEX events_unsettled ON events (path) WHERE settled_at IS NULL;
    CREATE INDEX events_undispatched ON events (seq) WHERE NOT dispatched;
    CREATE TABLE once (key TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;

    CREATE TABLE deliveries (
        channel TEXT, seq INTEGER, sent_at REAL, PRIMARY KEY (channel, seq)
    ) WITHOUT ROWID;
    CREATE INDEX deliveries_by_time ON deliveries (channel, sent_at);
    CREATE TABLE attempts (
        channel TEXT NOT NULL, at REAL NOT NULL, counts INTEGER NOT NULL, urgent INTEGER NOT NULL
    );

    CREATE TABLE calls (
        agent TEXT, path TEXT, thread TEXT NOT NULL, tries INTEGER NOT NULL, not_before REAL NOT NULL,
        seq INTEGER NOT NULL, PRIMARY KEY (agent, path)
    ) WITHOUT ROWID;
    CREATE TABLE runs (id TEXT PRIMARY KEY, agent TEXT, thread TEXT, started REAL, ended REAL);
    CREATE TABLE utterances (seq INTEGER PRIMARY KEY, thread TEXT, trace TEXT, text TEXT, at REAL);
    CREATE TABLE pauses (thread TEXT PRIMARY KEY, path TEXT NOT NULL) WITHOUT ROWID;
    """,
    """
    CREATE TABLE standing (
        shape TEXT NOT NULL, scanned INTEGER NOT NULL, missing INTEGER NOT NULL, returned_at REAL NOT NULL,
        failed_scans INTEGER NOT NULL, failure_told INTEGER NOT NULL, began_at REAL NOT NULL,
        upgraded INTEGER NOT NULL
    );
    INSERT INTO standing SELECT
        coalesce((SELECT value FROM meta WHERE key = 'shape'), ''),
        EXISTS (SELECT 1 FROM meta WHERE key = 'scanned' AND value = 'true'),
        EXISTS (SELECT 1 FROM meta WHERE key = 'missing' AND value = 'true'),
        coalesce((SELECT value FROM meta WHERE key = 'returned_at'), 0),
        coalesce((SELECT value FROM meta WHERE key = 'failed_scans'), 0),
        EXISTS (SELECT 1 FROM meta WHERE key = 'failure_told' AND value = 'true'),
        (julianday('now') - 2440587.5) * 86400,
        EXISTS (SELECT 1 FROM meta WHERE key = 'scanned' AND value = 'true');
    CREATE TABLE health (
        channel TEXT PRIMARY KEY, url_hash TEXT NOT NULL, failures INTEGER NOT NULL, failed_at REAL NOT NULL,
        not_before REAL NOT NULL, result TEXT, error TEXT NOT NULL, detail INTEGER NOT NULL,
        told INTEGER NOT NULL
    ) WITHOUT ROWID;
    INSERT INTO health SELECT
        substr(key, 9), json_extract(value, '$.url_hash'), json_extract(value, '$.failures'),
        json_extract(value, '$.failed_at'), json_extract(value, '$.not_before'),
        nullif(json_extract(value, '$.result'), ''), json_extract(value, '$.error'),
        json_extract(value, '$.detail'), json_extract(value, '$.told')
        FROM meta WHERE key LIKE 'channel:%';
    CREATE TABLE connections (host TEXT, agent TEXT NOT NULL, project TEXT, UNIQUE (host, project));
    INSERT INTO connections SELECT
        json_extract(item.value, '$[0]'), json_extract(item.value, '$[1]'), json_extract(item.value, '$[2]')
        FROM meta, json_each(meta.value) AS item WHERE meta.key = 'connections';
    CREATE TABLE renames (
        former TEXT UNIQUE NOT NULL, former_log TEXT NOT NULL, card TEXT NOT NULL, in_ledger INTEGER NOT NULL
    );
    CREATE INDEX renames_for_ledger ON renames (former) WHERE NOT in_ledger;
    CREATE INDEX renames_by_card ON renames (card);
    INSERT INTO renames SELECT item.key, log_of(item.key), item.value, 1
        FROM meta, json_each(meta.value) AS item WHERE meta.key = 'renames';
    DROP TABLE meta;

    CREATE TABLE ledgers (
        path TEXT PRIMARY KEY, stamp TEXT NOT NULL, length INTEGER NOT NULL, sha256 TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE large_files (
        path TEXT PRIMARY KEY, stamp TEXT NOT NULL, seen_at REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE secret_files (
        path TEXT PRIMARY KEY, stamp TEXT NOT NULL, sketch TEXT NOT NULL, lost_at REAL,
        in_ledger INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE secret_values (sketch TEXT PRIMARY KEY, left_at REAL) WITHOUT ROWID;
    CREATE TABLE channels (name TEXT PRIMARY KEY, url_hash TEXT NOT NULL) WITHOUT ROWID;
    INSERT INTO channels SELECT DISTINCT channel, '' FROM deliveries;
    CREATE TABLE writes (
        key TEXT PRIMARY KEY, path TEXT NOT NULL, entry TEXT NOT NULL, at REAL NOT NULL, done INTEGER NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE entries (
        path TEXT, id TEXT, digest TEXT NOT NULL, kind TEXT NOT NULL, author TEXT NOT NULL, at REAL NOT NULL,
        machine TEXT NOT NULL, data TEXT NOT NULL, present INTEGER NOT NULL DEFAULT 1,
        was_read INTEGER NOT NULL DEFAULT 0, restorations INTEGER NOT NULL DEFAULT 0,
        not_before REAL NOT NULL DEFAULT 0, block TEXT NOT NULL DEFAULT '', UNIQUE (path, id)
    );
    CREATE INDEX entries_present ON entries (path, present, was_read, digest, id);
    CREATE INDEX entries_by_kind ON entries (path, kind, author);
    CREATE INDEX entries_vanished ON entries (path) WHERE NOT present;
    INSERT OR IGNORE INTO entries (path, id, digest, kind, author, at, machine, data) SELECT
        notes.path, json_extract(item.value, '$[0]'), json_extract(item.value, '$[0]'),
        json_extract(item.value, '$[1]'), json_extract(item.value, '$[2]'), json_extract(item.value, '$[3]'),
        json_extract(item.value, '$[4]'), json_extract(item.value, '$[5]')
        FROM notes, json_each(notes.facts, '$.entries') AS item;
    INSERT INTO events SELECT
        NULL, at, 'alert', path, '', '', '', trace, 1, text,
        json_object('code', 'erased', 'agent', agent), at, 0
        FROM posts WHERE id NOT IN (SELECT id FROM entries)
        AND (SELECT count(*) FROM entries WHERE entries.path = posts.path AND entries.at > posts.at) < 200;
    DROP TABLE posts;

    ALTER TABLE notes ADD outdated INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE notes ADD reversed TEXT NOT NULL DEFAULT '';
    UPDATE notes SET facts = json_remove(facts, '$.entries'), reversed = reversed_path(path);
    UPDATE notes SET outdated = 1, doubtful = 1 WHERE role != 'attachment';
    CREATE INDEX notes_by_ending ON notes (reversed);
    CREATE INDEX notes_by_task ON notes (json_extract(facts, '$.card.id')) WHERE role = 'card';
    DROP INDEX notes_by_role;
    DELETE FROM problems WHERE code = 'unknown_addressee';
    CREATE INDEX cards_by_number ON notes (json_extract(facts, '$.card.own_id')) WHERE role = 'card';
    CREATE INDEX cards_by_title ON notes (title COLLATE NOCASE) WHERE role = 'card';
    CREATE INDEX notes_with_unclear_values ON notes (path) WHERE json_type(facts, '$.unclear') NOTNULL;
    UPDATE notes SET facts = json_remove(facts, '$.card.priority') WHERE role = 'card';
    UPDATE notes SET facts = json_set(facts, '$.card.progress', 'done')
        WHERE lower(json_extract(facts, '$.card.status'))
        IN ('done', 'completed', 'complete', '完成', '已完成');

    CREATE TABLE tasks (
        path TEXT PRIMARY KEY, log TEXT NOT NULL, id TEXT NOT NULL, is_review INTEGER NOT NULL,
        title TEXT NOT NULL, sender TEXT NOT NULL, trace TEXT NOT NULL, retry_of TEXT NOT NULL,
        priority INTEGER NOT NULL, queued_at REAL NOT NULL, dated REAL NOT NULL, status_word TEXT NOT NULL,
        status_from TEXT NOT NULL, holder TEXT NOT NULL, lease TEXT NOT NULL,
        expires REAL, verdict TEXT NOT NULL, active_at REAL NOT NULL, last_at REAL NOT NULL,
        contested INTEGER NOT NULL, lapse_unlogged INTEGER NOT NULL, has_ready_steps INTEGER NOT NULL,
        clock_ahead INTEGER NOT NULL, retry TEXT NOT NULL, ended_by TEXT NOT NULL,
        ended_at REAL NOT NULL, about TEXT NOT NULL, meeting TEXT NOT NULL, round INTEGER NOT NULL,
        valid_from REAL, status TEXT NOT NULL, need TEXT, held_back TEXT, addressees TEXT NOT NULL,
        takers TEXT NOT NULL, after TEXT NOT NULL, questions TEXT NOT NULL
    );
    CREATE INDEX tasks_by_log ON tasks (log);
    CREATE INDEX tasks_by_rank ON tasks (status, priority, dated, id);
    CREATE INDEX tasks_by_kind ON tasks (status, is_review);
    CREATE INDEX tasks_by_recency ON tasks (status, max(queued_at, last_at));
    CREATE INDEX tasks_by_holder ON tasks (holder, last_at);
    CREATE INDEX tasks_on_the_clock ON tasks (path) WHERE expires NOTNULL OR valid_from NOTNULL;
    CREATE INDEX tasks_to_check ON tasks (path)
        WHERE expires NOTNULL OR contested OR lapse_unlogged OR clock_ahead;
    CREATE INDEX reviews_by_title ON tasks (title) WHERE is_review;
    CREATE INDEX reviews_by_task ON tasks (about) WHERE about != '';
    CREATE INDEX rounds_under_way ON tasks (path) WHERE round AND status IN ('open', 'claimed');
    CREATE INDEX tasks_by_predecessor ON tasks (retry_of);
    CREATE INDEX tasks_with_needs ON tasks (priority, dated, id) WHERE need NOTNULL;
    CREATE TABLE departed (
        path TEXT PRIMARY KEY, id TEXT NOT NULL, status TEXT NOT NULL, retry TEXT NOT NULL,
        version TEXT NOT NULL, in_ledger INTEGER NOT NULL
    );
    CREATE INDEX departed_for_ledger ON departed (path) WHERE NOT in_ledger;
    CREATE TABLE task_changes (path TEXT PRIMARY KEY) WITHOUT ROWID;
    INSERT INTO task_changes SELECT path FROM notes WHERE role = 'card';

    ALTER TABLE unread ADD listed_under TEXT NOT NULL DEFAULT '';
    UPDATE unread SET listed_under = coalesce(
        (SELECT target FROM notes WHERE notes.path = unread.path AND takes_footer), ''
    );
    DROP INDEX unread_by_agent;
    CREATE INDEX unread_by_agent ON unread (agent, listed_under);
    CREATE TABLE inboxes (
        agent TEXT, listed_under TEXT, size INTEGER NOT NULL, changes INTEGER NOT NULL,
        PRIMARY KEY (agent, listed_under)
    ) WITHOUT ROWID;
    INSERT INTO inboxes SELECT agent, listed_under, count(*), 1 FROM unread GROUP BY agent, listed_under;
    CREATE TRIGGER unread_added AFTER INSERT ON unread BEGIN
        INSERT INTO inboxes VALUES (new.agent, new.listed_under, 1, 1)
            ON CONFLICT (agent, listed_under) DO UPDATE SET size = size + 1, changes = changes + 1;
    END;
    CREATE TRIGGER unread_removed AFTER DELETE ON unread BEGIN
        UPDATE inboxes SET size = size - 1, changes = changes + 1
            WHERE agent = old.agent AND listed_under = old.listed_under;
    END;
    CREATE TRIGGER unread_moved AFTER UPDATE OF path ON unread BEGIN
        UPDATE inboxes SET changes = changes + 1 WHERE agent = old.agent AND listed_under = old.listed_under;
    END;

    ALTER TABLE events ADD family TEXT NOT NULL DEFAULT '';
    UPDATE events SET family = CASE
        WHEN json_type(detail, '$.entry') NOTNULL THEN 'entry'
        WHEN kind IN ('new', 'edited', 'moved', 'deleted') THEN 'change'
        WHEN kind IN ('run', 'run_ended') THEN 'run'
        ELSE kind END;
    CREATE INDEX events_undispatched_by_path ON events (path) WHERE NOT dispatched;
    CREATE INDEX once_by_time ON once (at);

    CREATE TABLE decisions (
        cause TEXT NOT NULL, path TEXT NOT NULL, part TEXT NOT NULL, agent TEXT NOT NULL,
        opened_at REAL NOT NULL, task TEXT NOT NULL, sketch TEXT NOT NULL, id TEXT PRIMARY KEY,
        number INTEGER NOT NULL, ending TEXT, closed_at REAL NOT NULL, answer_path TEXT NOT NULL,
        in_ledger INTEGER NOT NULL, title TEXT NOT NULL, excerpt TEXT NOT NULL, examined TEXT NOT NULL,
        heard TEXT NOT NULL, told_at REAL NOT NULL, followed_up INTEGER NOT NULL, options TEXT NOT NULL
    );
    CREATE INDEX decisions_open ON decisions (opened_at) WHERE ending ISNULL;
    CREATE INDEX decisions_by_closing ON decisions (closed_at);
    CREATE INDEX decisions_by_number ON decisions (number);
    CREATE INDEX decisions_by_path ON decisions (path);
    CREATE INDEX decisions_by_answer ON decisions (answer_path);
    CREATE INDEX decisions_by_task ON decisions (task);
    CREATE INDEX decisions_for_ledger ON decisions (id) WHERE NOT in_ledger;
    CREATE INDEX decisions_to_follow_up ON decisions (id) WHERE NOT followed_up;
    CREATE TABLE decision_leads (path TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE agent_pauses (
        agent TEXT PRIMARY KEY, paused INTEGER NOT NULL, at REAL NOT NULL
    ) WITHOUT ROWID;

    CREATE TABLE chats (
        key TEXT PRIMARY KEY, cursor TEXT NOT NULL, context TEXT NOT NULL, written_at REAL NOT NULL,
        heard_at REAL NOT NULL, closed_at REAL NOT NULL, trouble TEXT NOT NULL, unsure_until REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE chat_messages (
        seq INTEGER PRIMARY KEY, chat TEXT NOT NULL, id TEXT NOT NULL, content TEXT NOT NULL,
        text TEXT NOT NULL, written_at REAL NOT NULL, heard_at REAL NOT NULL, quotes TEXT NOT NULL,
        quoted_number INTEGER NOT NULL, is_done INTEGER NOT NULL, deed TEXT, subject TEXT NOT NULL,
        words TEXT NOT NULL, names TEXT NOT NULL, UNIQUE (chat, id)
    );
    CREATE INDEX chat_messages_waiting ON chat_messages (seq) WHERE NOT is_done;
    CREATE INDEX chat_messages_by_time ON chat_messages (chat, written_at);
    CREATE INDEX chat_messages_by_subject ON chat_messages (subject);
    CREATE TABLE chat_pushes (
        chat TEXT NOT NULL, key TEXT NOT NULL, decision TEXT NOT NULL, path TEXT NOT NULL,
        sent_at REAL NOT NULL, dated REAL NOT NULL, message_id TEXT, above_buttons TEXT NOT NULL,
        invites_anything INTEGER NOT NULL, PRIMARY KEY (key, decision)
    );
    CREATE INDEX chat_pushes_by_message ON chat_pushes (chat, message_id);
    CREATE INDEX chat_pushes_by_time ON chat_pushes (chat, sent_at);
    CREATE INDEX chat_pushes_by_decision ON chat_pushes (decision);
    CREATE INDEX chat_pushes_with_buttons ON chat_pushes (chat) WHERE above_buttons != '';

    ALTER TABLE runs ADD reply TEXT NOT NULL DEFAULT '';
    CREATE TABLE conversations (
        agent TEXT, place TEXT, task TEXT NOT NULL, thread TEXT NOT NULL, id TEXT, used_at REAL NOT NULL,
        PRIMARY KEY (agent, place, id)
    ) WITHOUT ROWID;
    CREATE TABLE open_chats (
        agent TEXT, pid INTEGER, started REAL NOT NULL, host TEXT NOT NULL, conversation TEXT NOT NULL,
        PRIMARY KEY (agent, pid)
    ) WITHOUT ROWID;
    CREATE TABLE permissions (
        decision TEXT PRIMARY KEY, waits_until REAL NOT NULL, run TEXT NOT NULL, shown_in TEXT NOT NULL,
        is_granted INTEGER, reason TEXT NOT NULL
    ) WITHOUT ROWID
    """,
    """
    INSERT OR IGNORE INTO once SELECT 'asked:' || id, told_at FROM decisions WHERE told_at;
    INSERT OR IGNORE INTO once
        SELECT code || ':' || path || ':' || CAST(since AS INTEGER), since FROM problems WHERE told;
    ALTER TABLE problems DROP told;
    DELETE FROM events WHERE kind = 'alert' AND json_extract(detail, '$.code') IN ('gave_up', 'paused')
        AND (NOT dispatched OR seq IN (SELECT seq FROM deliveries WHERE sent_at ISNULL));
    DELETE FROM deliveries WHERE seq NOT IN (SELECT seq FROM events);

    ALTER TABLE decisions ADD words TEXT NOT NULL DEFAULT '';
    ALTER TABLE decisions ADD is_disputed INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE decisions ADD verdict TEXT NOT NULL DEFAULT '';
    ALTER TABLE decisions ADD route TEXT NOT NULL DEFAULT '';
    ALTER TABLE decisions ADD aside TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE decisions ADD noticed TEXT NOT NULL DEFAULT '{}';
    UPDATE decisions SET followed_up = 1 WHERE cause NOT IN ('note', 'entry', 'line');
    UPDATE decisions SET examined = '' WHERE ending NOTNULL AND heard != '';
    UPDATE decisions SET heard = '[]';
    ALTER TABLE decisions DROP told_at;
    CREATE INDEX decisions_disputed ON decisions (id) WHERE is_disputed;
    CREATE TABLE ledger_queue (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT UNIQUE NOT NULL, kind TEXT NOT NULL,
        data TEXT NOT NULL, at REAL NOT NULL DEFAULT 0, [by] TEXT NOT NULL DEFAULT 'vaultcollab'
    );
    INSERT INTO ledger_queue (subject, kind, data, at, [by]) SELECT
        json_array(path, agent, mark), 'typed', json_object('path', path, 'version', version, 'mark', mark),
        at, agent FROM typed WHERE NOT in_ledger;
    INSERT INTO ledger_queue (subject, kind, data)
        SELECT 'renamed ' || former, 'renamed', json_object('path', former, 'task', card)
        FROM renames WHERE NOT in_ledger
        UNION ALL SELECT 'departed ' || path, 'departed',
        json_object('path', path, 'task', id, 'status', status, 'retry', retry, 'version', version)
        FROM departed WHERE NOT in_ledger
        UNION ALL SELECT 'secret ' || path, 'secret', json_object('path', path)
        FROM secret_files WHERE NOT in_ledger
        UNION ALL SELECT 'decision' || char(10) || 'vaultcollab' || char(10) || id, 'decision', json_object(
            'decision', id, 'number', CAST(number AS TEXT), 'cause', cause, 'path', path, 'mark', part,
            'holder', agent, 'task', task, 'sketch', sketch, 'answer', answer_path,
            'since', strftime('%Y-%m-%dT%H:%M:%fZ', opened_at, 'unixepoch'),
            'status', coalesce(nullif(ending, 'lapsed'), '')
        ) FROM decisions WHERE NOT in_ledger;
    DROP INDEX typed_for_ledger;
    DROP INDEX renames_for_ledger;
    DROP INDEX departed_for_ledger;
    DROP INDEX decisions_for_ledger;
    ALTER TABLE typed DROP in_ledger;
    ALTER TABLE renames DROP in_ledger;
    ALTER TABLE departed DROP in_ledger;
    ALTER TABLE secret_files DROP in_ledger;
    ALTER TABLE decisions DROP in_ledger;
    CREATE INDEX entries_by_time ON entries (path, at, kind);
    CREATE TABLE gates (root TEXT PRIMARY KEY, displaced_at REAL) WITHOUT ROWID;
    CREATE TABLE waits (agent TEXT, start REAL, [end] REAL NOT NULL, PRIMARY KEY (agent, start));
    UPDATE secret_files SET sketch = iif(sketch = '', '[]', '["' || replace(sketch, ' ', '","') || '"]');

    ALTER TABLE tasks RENAME addressees TO [to];
    ALTER TABLE tasks ADD typed TEXT;
    DROP INDEX tasks_to_check;
    CREATE INDEX tasks_to_check ON tasks (path)
        WHERE expires NOTNULL OR contested OR lapse_unlogged OR clock_ahead OR typed NOTNULL;
    ALTER TABLE tasks ADD project TEXT NOT NULL DEFAULT '';
    ALTER TABLE tasks ADD has_begun INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE tasks ADD key TEXT NOT NULL DEFAULT '';
    ALTER TABLE tasks ADD stage TEXT;
    ALTER TABLE tasks ADD offered TEXT NOT NULL DEFAULT '';
    ALTER TABLE tasks ADD landed TEXT NOT NULL DEFAULT '';
    ALTER TABLE tasks ADD obstacle TEXT NOT NULL DEFAULT '';
    CREATE INDEX tasks_in_a_stage ON tasks (ended_at) WHERE stage NOTNULL;
    ALTER TABLE runs ADD folder TEXT NOT NULL DEFAULT '';
    ALTER TABLE runs ADD path TEXT NOT NULL DEFAULT '';
    ALTER TABLE runs ADD project TEXT NOT NULL DEFAULT '';
    ALTER TABLE runs ADD task TEXT NOT NULL DEFAULT '';
    ALTER TABLE runs ADD claimed TEXT NOT NULL DEFAULT '';
    ALTER TABLE runs ADD token TEXT NOT NULL DEFAULT '';
    ALTER TABLE runs ADD progress TEXT NOT NULL DEFAULT '{}';
    ALTER TABLE conversations ADD counted TEXT NOT NULL DEFAULT '{}';
    CREATE TABLE rests (
        agent TEXT PRIMARY KEY, cause TEXT NOT NULL, since REAL NOT NULL, until REAL NOT NULL,
        resets_at REAL NOT NULL, refusals INTEGER NOT NULL, words TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE usage (
        run TEXT PRIMARY KEY, agent TEXT NOT NULL, ended REAL NOT NULL, project TEXT NOT NULL,
        task TEXT NOT NULL, seconds REAL NOT NULL, input_tokens INTEGER, output_tokens INTEGER, cost_usd REAL
    ) WITHOUT ROWID;
    CREATE INDEX usage_by_time ON usage (ended);

    ALTER TABLE chat_pushes ADD presents INTEGER NOT NULL DEFAULT 0;
    UPDATE chat_pushes SET presents = decision != '' AND NOT invites_anything AND NOT EXISTS (
        SELECT 1 FROM chat_messages WHERE chat_messages.chat = chat_pushes.chat
        AND heard_at BETWEEN sent_at - 60 AND sent_at
    );
    ALTER TABLE chat_pushes DROP invites_anything;
    ALTER TABLE chat_messages ADD actions TEXT NOT NULL DEFAULT '[]';
    UPDATE chat_messages SET actions = json_array(json_array(
        CASE deed WHEN 'late_answer' THEN 'answer' WHEN 'late_tap' THEN 'closed' WHEN 'which' THEN 'offer'
        ELSE deed END, subject, words, json(names)
    )) WHERE deed NOTNULL AND subject != 'two_answers';
    ALTER TABLE chat_messages DROP deed;
    ALTER TABLE chat_messages DROP words;
    ALTER TABLE chat_messages DROP names;
    CREATE INDEX chat_messages_by_arrival ON chat_messages (heard_at);
    ALTER TABLE chat_messages ADD quoted_at REAL NOT NULL DEFAULT 0;
    ALTER TABLE chat_messages ADD selection TEXT NOT NULL DEFAULT '';
    ALTER TABLE chat_messages ADD last_part TEXT NOT NULL DEFAULT 'null';
    ALTER TABLE chat_pushes ADD took REAL NOT NULL DEFAULT 0;
    ALTER TABLE chats ADD refusals INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE chat_messages ADD files TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE chat_messages ADD note TEXT NOT NULL DEFAULT '';
    ALTER TABLE chat_pushes ADD rest TEXT NOT NULL DEFAULT '';
    CREATE INDEX chat_pushes_with_a_rest ON chat_pushes (chat, sent_at) WHERE rest != '';
    CREATE TABLE talk (
        path TEXT, agent TEXT, channel TEXT NOT NULL, message TEXT NOT NULL, at REAL NOT NULL,
        version TEXT NOT NULL, awaits_a_reply INTEGER NOT NULL, run TEXT NOT NULL, reply TEXT NOT NULL,
        has_grown INTEGER NOT NULL, PRIMARY KEY (path, agent)
    ) WITHOUT ROWID;
    CREATE INDEX talk_by_time ON talk (at);
    CREATE INDEX talk_by_run ON talk (run);
    CREATE INDEX talk_awaiting_a_reply ON talk (at) WHERE awaits_a_reply;

    ALTER TABLE standing ADD watched_since REAL NOT NULL DEFAULT 0;
    UPDATE standing SET watched_since = (julianday('now') - 2440587.5) * 86400;
    ALTER TABLE tasks ADD not_before REAL;
    ALTER TABLE tasks ADD acts_at REAL;
    ALTER TABLE tasks ADD due REAL;
    ALTER TABLE tasks ADD remind_at REAL;
    ALTER TABLE tasks ADD rule TEXT NOT NULL DEFAULT '';
    ALTER TABLE tasks ADD from_schedule TEXT NOT NULL DEFAULT '';
    CREATE INDEX tasks_by_their_time ON tasks (acts_at) WHERE acts_at NOTNULL;
    CREATE INDEX tasks_to_remind_of ON tasks (remind_at) WHERE remind_at NOTNULL;
    CREATE TABLE occurrences (schedule TEXT PRIMARY KEY, at REAL NOT NULL) WITHOUT ROWID;

    CREATE TABLE note_changes (seq INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE NOT NULL);
    INSERT INTO note_changes (path) SELECT path FROM notes;
    CREATE TABLE pages (
        task TEXT PRIMARY KEY, file TEXT NOT NULL, title TEXT NOT NULL, sources TEXT NOT NULL,
        stamp TEXT NOT NULL, is_unfinished INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE INDEX usage_by_task ON usage (task);
    CREATE TABLE page_changes (seq INTEGER PRIMARY KEY AUTOINCREMENT, task TEXT UNIQUE NOT NULL);
    CREATE TRIGGER task_put AFTER INSERT ON tasks BEGIN
        INSERT OR REPLACE INTO page_changes (task) VALUES (new.id);
    END;
    CREATE TRIGGER task_removed AFTER DELETE ON tasks BEGIN
        INSERT OR REPLACE INTO page_changes (task) VALUES (old.id);
    END;
    CREATE TRIGGER usage_put AFTER INSERT ON usage WHEN new.task != '' BEGIN
        INSERT OR REPLACE INTO page_changes (task) VALUES (new.task);
    END;
    CREATE TRIGGER decision_put AFTER INSERT ON decisions BEGIN
        INSERT OR REPLACE INTO page_changes (task) SELECT new.task WHERE new.task != '';
        INSERT OR REPLACE INTO note_changes (path) SELECT new.answer_path WHERE new.answer_path != '';
    END
    """,
)
