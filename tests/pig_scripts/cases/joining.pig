-- case: inner
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
j = JOIN staff BY team, teams BY code;
DESCRIBE j;
r = FOREACH j GENERATE name, teams::title, city;
DESCRIBE r;
DUMP r;

-- case: compound_null_keys
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
j = JOIN A BY (k, n), B BY (k, n);
DUMP j;

-- case: left
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
j = JOIN A BY k LEFT OUTER, B BY k;
DUMP j;

-- case: right
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
j = JOIN A BY k RIGHT, B BY k;
DUMP j;

-- case: full
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
j = JOIN A BY (k, n) FULL OUTER, B BY (k, n);
DUMP j;

-- case: three_ways
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
C = LOAD 'daily' AS (k:chararray, m:int);
j = JOIN A BY k, B BY k, C BY k;
r = FOREACH j GENERATE A::k, tag, v, m;
DUMP r;

-- case: replicated
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
j = JOIN staff BY team LEFT, teams BY code USING 'replicated';
lost = FILTER j BY teams::code IS NULL;
r = FOREACH lost GENERATE staff::name;
DUMP r;

-- case: self_join
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
bosses = FOREACH staff GENERATE id, name;
j = JOIN staff BY boss, bosses BY id PARALLEL 3;
r = FOREACH j GENERATE staff::name AS worker, bosses::name AS boss;
DUMP r;

-- case: nested_prefixes
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
ab = JOIN A BY k, B BY k;
abt = JOIN ab BY A::n, teams BY floor;
DESCRIBE abt;
r = FOREACH abt GENERATE ab::A::k, B::n, v, title;
DESCRIBE r;
DUMP r;

-- case: mixed_key_types
a = load 'pairs.tsv' as (k, n);
b = load 'others.tsv' as (k:chararray, n:long, v);
j = join a by n, b by n;
describe j;
dump j;

-- case: key_expressions
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
j = JOIN staff BY UPPER(SUBSTRING(team, 0, 1)), teams BY SUBSTRING(title, 0, 1);
r = FOREACH j GENERATE name, title;
DUMP r;

-- case: without_schemas
a = load 'pairs.tsv';
b = load 'others.tsv';
j = join a by $0, b by $0;
describe j;
r = foreach j generate $0, $2, $5;
dump r;

-- case: then_group ordered
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
j = JOIN orders BY quantity, teams BY floor;
g = GROUP j BY city;
r = FOREACH g GENERATE group AS city, SUM(j.orders::price) AS spent, COUNT(j.item) AS n;
s = ORDER r BY spent DESC, city;
DUMP s;

-- case: ambiguous_field
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
j = JOIN A BY k, B BY k;
r = FOREACH j GENERATE k;
DUMP r;

-- case: cross
d = load 'daily/2024-*' as (k, n:int);
e = load 'daily/202?-01.txt' as (k, n:int);
c = cross d, e;
describe c;
f = filter c by d::n < e::n;
dump f;

-- case: triangles
edges = LOAD 'edges.txt' USING PigStorage(' ') AS (src:chararray, dst:chararray);
second = FOREACH edges GENERATE *;
third = FOREACH edges GENERATE *;
paths = JOIN edges BY dst, second BY src;
closed = JOIN paths BY (second::dst, edges::src), third BY (src, dst);
r = FOREACH closed GENERATE $0, $1, $3;
DUMP r;

-- case: page_rank_step
edges = LOAD 'edges.txt' USING PigStorage(' ') AS (src:chararray, dst:chararray);
links = FOREACH (GROUP edges BY src) GENERATE group AS url, 1.0 AS score, edges.dst AS targets;
given = FOREACH links GENERATE score / COUNT(targets) AS score, FLATTEN(targets) AS target;
next = FOREACH (COGROUP given BY target, links BY url INNER)
       GENERATE group AS url, 0.25 + 0.75 * SUM(given.score) AS score, FLATTEN(links.targets) AS targets;
DESCRIBE next;
DUMP next;

-- case: union_same
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
again = FILTER A BY n == 1;
u = UNION A, again;
DESCRIBE u;
DUMP u;

-- case: union_widens
a = load 'daily' as (k:chararray, n:int);
b = load 'others.tsv' as (key:chararray, m:double);
u = union a, b;
describe u;
dump u;

-- case: union_of_different_widths
a = load 'daily' as (k:chararray, n:int);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
u = union a, B;
describe u;
dump u;

-- case: union_with_untyped
a = load 'daily' as (k, n);
b = load 'others.tsv' as (k:chararray, n:int);
u = union a, b;
describe u;
dump u;

-- case: union_onschema
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:long, v:double);
u = UNION ONSCHEMA A, B;
DESCRIBE u;
DUMP u;

-- case: union_onschema_after_join
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
j = FOREACH (JOIN A BY k, B BY k) GENERATE A::k, v;
u = UNION ONSCHEMA j, B;
DESCRIBE u;
DUMP u;
