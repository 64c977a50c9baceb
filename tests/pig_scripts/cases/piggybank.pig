-- case: excel_load
a = LOAD 'books.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER') AS (id:int, title:chararray, note:chararray, price:double);
b = FOREACH a GENERATE *, (note IS NULL ? 'null' : 'text'), (price IS NULL ? 'null' : 'number');
DUMP b;
-- case: excel_no_schema
DEFINE Csv org.apache.pig.piggybank.storage.CSVExcelStorage();
a = LOAD 'books.csv' USING Csv;
DUMP a;
-- case: excel_multiline
a = LOAD 'notes.csv' USING org.apache.pig.piggybank.storage.CSVExcelStorage(',', 'YES_MULTILINE', 'NOCHANGE', 'SKIP_INPUT_HEADER') AS (id:int, text:chararray, n:int);
b = FOREACH a GENERATE id, REPLACE(text, '\n', '~'), SIZE(text), n;
DUMP b;
-- case: excel_store ordered
a = LOAD 'players.tsv' AS (name:chararray, team:chararray, roles:{(role:chararray)});
b = FOREACH a GENERATE name, CONCAT(team, ', "x"') AS team, roles;
STORE b INTO 'out/plain' USING org.apache.pig.piggybank.storage.CSVExcelStorage();
STORE b INTO 'out/headed' USING org.apache.pig.piggybank.storage.CSVExcelStorage(';', 'NO_MULTILINE', 'UNIX', 'WRITE_OUTPUT_HEADER');
-- case: csv_loader
a = LOAD 'books.csv' USING org.apache.pig.piggybank.storage.CSVLoader() AS (id:int, title:chararray, note:chararray, price:chararray);
b = FOREACH (LIMIT a 7) GENERATE *, (title IS NULL ? 1 : 0), (note IS NULL ? 1 : 0), (price IS NULL ? 1 : 0);
DUMP b;
-- case: csv_loader_no_schema
a = LOAD 'teams.csv' USING org.apache.pig.piggybank.storage.CSVLoader();
DUMP a;
-- case: logs
a = LOAD 'apache.log' USING org.apache.pig.piggybank.storage.apachelog.CommonLogLoader AS (ip, name, user, time, method, uri, protocol, status:int, bytes:long);
DUMP a;
b = LOAD 'apache.log' USING org.apache.pig.piggybank.storage.apachelog.CombinedLogLoader();
DUMP b;
c = LOAD 'apache.log' USING org.apache.pig.piggybank.storage.MyRegExLoader('"(\\w+) /(\\w)') AS (method:chararray, page);
DUMP c;
-- case: functions
DEFINE Pow org.apache.pig.piggybank.evaluation.math.POW();
a = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
b = FOREACH (FILTER a BY k IS NOT NULL) GENERATE Pow(v, 2.0), org.apache.pig.piggybank.evaluation.string.LENGTH(k), org.apache.pig.piggybank.evaluation.string.UPPER(k), org.apache.pig.piggybank.evaluation.string.LOWER(k), org.apache.pig.piggybank.evaluation.math.SQRT(v);
DUMP b;
