PRAGMA application_id = 1296455496;
PRAGMA user_version = 1;
CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, token_hash BLOB);
CREATE TABLE datasets (
    id TEXT PRIMARY KEY, user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE, name TEXT NOT NULL,
    bytes INTEGER NOT NULL, created REAL NOT NULL, shared INTEGER NOT NULL DEFAULT 0);
CREATE TABLE jobs (
    id TEXT PRIMARY KEY, user INTEGER NOT NULL REFERENCES users ON DELETE CASCADE, name TEXT NOT NULL,
    language TEXT NOT NULL, state TEXT NOT NULL, created REAL NOT NULL, started REAL, finished REAL,
    rows INTEGER NOT NULL DEFAULT 0, bytes INTEGER NOT NULL DEFAULT 0, stored INTEGER NOT NULL,
    form TEXT NOT NULL, outcome TEXT NOT NULL DEFAULT '{}');
CREATE INDEX jobs_by_user ON jobs (user, created);

INSERT INTO users VALUES (1, '', NULL), (2, 'Ada', zeroblob(32));
INSERT INTO datasets VALUES ('00000000000000d1', 1, 'books.txt', 6, 1800000000.0, 1);
INSERT INTO jobs VALUES ('00000000000000a1', 2, 'Words', 'python', 'succeeded', 1800000001.0, 1800000002.0, 1800000003.0, 1, 5, 500,
    '{"name":"Words","language":"python","sources":{"job.py":"# ..."},"input":{"text":"be be","dataset":null,"job":null},"sort":"alphabetic"}',
    '{"stages":[{"name":"mapper mapper","bytes":5,"bytes_done":5,"records":1,"seconds":0.01,"tier":"CPython","is_finished":true}],"counters":{"lines":1},"plan":"stage 1: mapper mapper","top":[["be",2.0]],"error":null,"log":"","input":null,"map":null,"shuffle":null,"reduce":null,"is_sample":false}');
INSERT INTO jobs VALUES ('00000000000000a2', 2, '', 'wmr-c', 'running', 1800000004.0, 1800000005.0, NULL, 0, 0, 200,
    '{"name":"","language":"wmr-c","sources":{"mapper.c":"","reducer.c":""},"input":{"text":null,"dataset":"00000000000000d1","job":null},"sort":"numeric"}',
    '{}');
