"""The journal's tables. A released migration never changes: add the next one."""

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
)
