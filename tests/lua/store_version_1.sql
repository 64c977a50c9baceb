PRAGMA application_id = 1296454227;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
        record_id INTEGER NOT NULL REFERENCES records ON DELETE CASCADE,
        index_id INTEGER NOT NULL REFERENCES indexes ON DELETE CASCADE,
        value NOT NULL,  -- the bin's, if it has the index's type
        PRIMARY KEY (record_id, index_id)
    ) WITHOUT ROWID;
INSERT INTO "entries" VALUES(2,1,1);
INSERT INTO "entries" VALUES(3,1,1);
INSERT INTO "entries" VALUES(3,2,'y');
CREATE TABLE indexes (
        id INTEGER PRIMARY KEY,
        namespace TEXT NOT NULL,
        name TEXT NOT NULL,
        set_name TEXT NOT NULL,  -- empty for all of the namespace
        bin TEXT NOT NULL,
        type TEXT NOT NULL,  -- numeric or string
        UNIQUE (namespace, name)
    );
INSERT INTO "indexes" VALUES(1,'test','pages_book_numeric','pages','book','numeric');
INSERT INTO "indexes" VALUES(2,'test','title_string','','title','string');
CREATE TABLE modules (name TEXT PRIMARY KEY, source TEXT NOT NULL);
INSERT INTO "modules" VALUES('m','function generations(s) return s : map(record.gen) end');
CREATE TABLE records (
        id INTEGER PRIMARY KEY,  -- rises in the order of first writing
        set_id INTEGER NOT NULL REFERENCES sets,
        key NOT NULL,  -- an integer, text or a blob
        generation INTEGER NOT NULL,  -- how often it was written
        updated INTEGER NOT NULL,  -- milliseconds since 1970, UTC
        bins TEXT NOT NULL,  -- a JSON object
        UNIQUE (set_id, key)
    );
INSERT INTO "records" VALUES(1,1,X'6B',1,1798896313021,'{"$map":[["whole",-9223372036854775808],["real",2.0],["far",{"$float":"inf"}],["flag",false],["text","é\u0000\"{\"$"],["raw",{"$bytes":"/wA="}],["$bytes",[null,{"$map":[["$map",1]]},{"$map":[[1,"a"],["1",[]]]},{}]]]}');
INSERT INTO "records" VALUES(2,2,1,2,1798896313038,'{"book":1}');
INSERT INTO "records" VALUES(3,2,'two',1,1798896313039,'{"book":1,"title":"y"}');
CREATE TABLE sets (
        id INTEGER PRIMARY KEY,
        namespace TEXT NOT NULL,
        name TEXT NOT NULL,  -- empty for the records that are in no set
        UNIQUE (namespace, name)
    );
INSERT INTO "sets" VALUES(1,'test','things');
INSERT INTO "sets" VALUES(2,'test','pages');
CREATE INDEX records_by_set ON records (set_id);
CREATE INDEX entries_by_value ON entries (index_id, value);
COMMIT;
