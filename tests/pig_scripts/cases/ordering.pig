-- case: nulls_first ordered
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
o = ORDER staff BY age, id DESC;
r = FOREACH o GENERATE age, id;
DUMP r;

-- case: descending ordered
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
o = ORDER staff BY pay DESC, name ASC;
STORE o INTO 'out/sorted';

-- case: bytes ordered
n = load 'numbers.tsv' as (a);
o = order n by a;
dump o;

-- case: positions_without_schema ordered
n = load 'pairs.tsv';
o = order n by $2 desc, $1, $0;
dump o;

-- case: star ordered
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
o = ORDER A BY * DESC;
DUMP o;

-- case: top_words ordered
poem = LOAD 'poem.txt' USING TextLoader() AS (line:chararray);
words = FOREACH poem GENERATE FLATTEN(TOKENIZE(LOWER(line))) AS word;
long_enough = FILTER words BY SIZE(word) > 2 AND word MATCHES '\\w+';
counts = FOREACH (GROUP long_enough BY word) GENERATE COUNT(long_enough) AS n, group AS word;
sorted = ORDER counts BY n DESC, word;
top = LIMIT sorted 4;
DUMP top;

-- case: by_group_tuple ordered
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
c = FOREACH (GROUP A BY (tag, n)) GENERATE group, COUNT_STAR(A);
o = ORDER c BY group;
DUMP o;

-- case: limit ordered
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
l = LIMIT staff 20;
c = FOREACH (GROUP l ALL) GENERATE COUNT(l);
DUMP c;

-- case: limit_by_scalar ordered
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
c = FOREACH (GROUP staff ALL) GENERATE COUNT(staff) AS n;
o = ORDER staff BY id DESC;
l = LIMIT o c.n / 4;
DUMP l;

-- case: distinct
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
d = DISTINCT A PARALLEL 2;
DUMP d;

-- case: distinct_without_schema
a = load 'pairs.tsv';
d = distinct a;
dump d;

-- case: distinct_projection
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
d = DISTINCT (FOREACH staff GENERATE team, age);
DUMP d;

-- case: distinct_with_bags
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate club, TOKENIZE(club);
d = distinct r;
dump d;

-- case: rank
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
r = RANK teams;
DESCRIBE r;
DUMP r;

-- case: rank_by
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
s = FOREACH staff GENERATE name, age;
r = RANK s BY age DESC;
DUMP r;

-- case: rank_dense
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
s = FOREACH staff GENERATE team, age;
r = RANK s BY team, age DENSE;
t = FILTER r BY rank_s > 2;
DUMP t;

-- case: skip_header
raw = LOAD 'orders.csv' USING PigStorage(',');
numbered = RANK raw;
body = FILTER numbered BY $0 > 1;
r = FOREACH body GENERATE $1, $3;
DUMP r;

-- case: split
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
s = FOREACH staff GENERATE id, age;
SPLIT s INTO young IF age < 30, even IF id % 2 == 0, rest OTHERWISE;
STORE young INTO 'out/young';
STORE even INTO 'out/even';
STORE rest INTO 'out/rest';

-- case: split_otherwise_all
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
s = FOREACH staff GENERATE id, age;
SPLIT s INTO young IF age < 30, rest OTHERWISE ALL;
DUMP rest;

-- case: sample_everything
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
s = SAMPLE teams 1.0;
DUMP s;

-- case: assertion_holds
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
ASSERT teams BY floor >= 0, 'no basements';
DUMP teams;

-- case: assertion_fails
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
ASSERT teams BY floor > 0, 'no ground floor';
STORE teams INTO 'out/teams';
