-- case: bags
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY k;
DESCRIBE g;
DUMP g;

-- case: several_keys
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY (k, n) PARALLEL 2;
DESCRIBE g;
DUMP g;

-- case: all_aggregates
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
g = GROUP staff BY team;
r = FOREACH g GENERATE group, COUNT(staff), COUNT(staff.age), COUNT_STAR(staff.age), SUM(staff.age), AVG(staff.age), MIN(staff.age), MAX(staff.pay), SUM(staff.pay), MIN(staff.name), SIZE(staff);
DESCRIBE r;
DUMP r;

-- case: untyped_aggregates
n = load 'numbers.tsv' as (a, b);
ok = filter n by a matches '-?[0-9.]+';
g = group ok all;
r = foreach g generate group, SUM(ok.a), MIN(ok.a), MAX(ok.b), AVG(ok.b), COUNT(ok.b);
describe r;
dump r;

-- case: without_schema
s = load 'pairs.tsv';
g = group s by $0;
describe g;
r = foreach g generate $0, COUNT($1), SUM(s.$1), MAX($1.$1);
dump r;

-- case: bags_without_schema
s = load 'numbers.tsv';
g = group s by SIZE($0);
dump g;

-- case: by_expression
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
g = GROUP staff BY age / 10 * 10;
r = FOREACH g GENERATE group AS decade, COUNT(staff) * 100.0 / 9, MAX(staff.pay) - MIN(staff.pay) AS spread;
DESCRIBE r;
DUMP r;

-- case: by_star
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY *;
r = FOREACH g GENERATE group, COUNT_STAR(A);
DESCRIBE r;
DUMP r;

-- case: by_constant
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY 1;
r = FOREACH g GENERATE group, SUM(A.n);
DUMP r;

-- case: by_tuple_field
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
known = filter players by body is not null;
g = group known by body;
r = foreach g generate group, COUNT(known);
dump r;

-- case: float_sums
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
lines = FOREACH orders GENERATE customer, price, quantity * price AS total;
r = FOREACH (GROUP lines BY customer) GENERATE group, SUM(lines.total), AVG(lines.price), MAX(lines.price);
DESCRIBE r;
DUMP r;

-- case: having
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY k;
big = FILTER g BY COUNT(A) > 1 AND group != 'z';
r = FOREACH big GENERATE group, SUM(A.n);
DUMP r;

-- case: used_twice
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY tag;
counts = FOREACH g GENERATE group, COUNT(A);
keys = FOREACH g GENERATE group, A.k;
STORE counts INTO 'out/counts';
STORE keys INTO 'out/keys';

-- case: twice_over
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
sizes = FOREACH (GROUP staff BY team) GENERATE COUNT(staff) AS size;
histogram = FOREACH (GROUP sizes BY size) GENERATE group, COUNT(sizes);
DUMP histogram;

-- case: group_of_groups
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY (k, tag);
h = GROUP g BY group.k;
DESCRIBE h;
DUMP h;

-- case: cogroup
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
g = COGROUP A BY k, B BY k;
DESCRIBE g;
DUMP g;

-- case: cogroup_compound_null_keys
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
g = COGROUP A BY (k, n), B BY (k, n);
r = FOREACH g GENERATE group, COUNT_STAR(A), COUNT_STAR(B), SUM(B.v);
DESCRIBE r;
DUMP r;

-- case: cogroup_inner
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
g = COGROUP A BY k INNER, B BY k OUTER;
r = FOREACH g GENERATE group, SIZE(A), B.v;
DUMP r;

-- case: anti_join
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
g = COGROUP teams BY code, staff BY team;
unstaffed = FILTER g BY IsEmpty(staff);
r = FOREACH unstaffed GENERATE FLATTEN(teams.title);
DUMP r;

-- case: cogroup_three_and_flatten
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
C = LOAD 'daily' AS (k, m:long);
g = GROUP A BY k, B BY k, C BY k;
r = FOREACH g GENERATE FLATTEN(A.tag), FLATTEN(B.v), SUM(C.m);
DESCRIBE g;
DUMP r;

-- case: cogroup_all
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
g = COGROUP A ALL, B ALL;
r = FOREACH g GENERATE COUNT_STAR(A) - COUNT_STAR(B);
DUMP r;

-- case: aggregates_of_loaded_bags
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate name, COUNT(roles), MAX(roles.role), MIN(roles), SIZE(stats), SIZE(body);
dump r;

-- case: cube
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
s = FOREACH staff GENERATE pay, team, (chararray)age AS age;
c = CUBE s BY CUBE(team, age);
DESCRIBE c;
r = FOREACH c GENERATE FLATTEN(group), COUNT_STAR(cube) AS n, SUM(cube.pay);
DUMP r;

-- case: rollup
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
c = CUBE orders BY ROLLUP(customer, item);
r = FOREACH c GENERATE FLATTEN(group) AS (customer, item), SUM(cube.quantity);
DUMP r;

-- case: cube_with_rollup
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
c = CUBE teams BY CUBE(city), ROLLUP(code, title);
DESCRIBE c;
r = FOREACH c GENERATE group, MAX(cube.floor);
DUMP r;

-- case: cube_bags
d = LOAD 'daily' AS (k:chararray, n:int);
c = CUBE d BY ROLLUP(k);
DESCRIBE c;
DUMP c;
