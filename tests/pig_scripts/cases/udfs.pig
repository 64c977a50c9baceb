-- case: scalars
REGISTER 'udfs.py' USING jython AS my;
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH staff GENERATE my.shout(name), my.square(age), my.square(id) + 1 AS more;
DESCRIBE r;
DUMP r;

-- case: bare_items_become_tuples
REGISTER 'udfs.py' USING jython AS my;
poem = LOAD 'poem.txt' USING TextLoader() AS (line:chararray);
w = FOREACH poem GENERATE FLATTEN(my.words(line));
DESCRIBE w;
c = FOREACH (GROUP w BY word) GENERATE group, COUNT(w);
DUMP c;

-- case: bag_of_pairs
REGISTER 'udfs.py' USING jython AS my;
poem = LOAD 'poem.txt' USING TextLoader() AS (line:chararray);
w = FOREACH poem GENERATE FLATTEN(my.bigrams(line));
r = FILTER w BY first == 'ran';
DUMP r;

-- case: bag_argument
REGISTER 'udfs.py' USING jython AS my;
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH (GROUP staff BY team) GENERATE group, my.median(staff.pay), my.how_many(staff);
DUMP r;

-- case: tuple_result
REGISTER 'udfs.py' USING jython AS my;
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
r = FOREACH films GENERATE id, FLATTEN(my.title_and_year(title));
DESCRIBE r;
s = FILTER r BY year < 2000;
DUMP s;

-- case: map_result_and_argument
REGISTER 'udfs.py' USING jython AS my;
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
known = filter players by roles is not null;
r = foreach known generate my.tally(roles) as tally, my.how_many(stats) as m, my.how_many(body);
s = foreach r generate tally#'back', $1, $2;
dump s;

-- case: as_filter
REGISTER 'udfs.py' USING jython AS my;
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FILTER staff BY my.is_even(age);
s = FOREACH r GENERATE id;
DUMP s;

-- case: without_output_schema
REGISTER udfs.py USING org.apache.pig.scripting.jython.JythonScriptEngine AS u;
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
r = FOREACH films GENERATE u.undeclared(title);
DESCRIBE r;
DUMP r;

-- case: schema_function
REGISTER 'udfs.py' USING jython AS my;
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
r = FOREACH B GENERATE my.doubled(n) AS n, my.doubled(v) AS v;
DESCRIBE r;
DUMP r;

-- case: stream_inline
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
s = STREAM teams THROUGH `cut -f 1,3`;
DESCRIBE s;
DUMP s;

-- case: stream_typed
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
DEFINE upper `tr a-z A-Z`;
s = STREAM staff THROUGH upper AS (id:int, name:chararray, age:int);
r = FOREACH s GENERATE name, age + 1;
DUMP r;

-- case: stream_with_delimiters
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
DEFINE swap `awk -F, '{print $2 ";" $1}'` INPUT(stdin USING PigStreaming(',')) OUTPUT(stdout USING PigStreaming(';'));
s = STREAM A THROUGH swap AS (n:int, k);
DUMP s;

-- case: stream_fails
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
s = STREAM A THROUGH `false`;
DUMP s;
