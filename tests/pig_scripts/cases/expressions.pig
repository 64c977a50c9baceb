-- case: int_arithmetic
nums = load 'numbers.tsv' as (a:int, b:int);
r = foreach nums generate a, b, a + b, a - b, a * b, a / b, -a;
describe r;
dump r;

-- case: remainders
nums = load 'numbers.tsv' as (a:int, b:int);
nonzero = filter nums by b != 0;
r = foreach nonzero generate a % b, (long)a % 4L;
dump r;

-- case: untyped_arithmetic
n = load 'numbers.tsv';
r = foreach n generate $0 + 1, $0 + $1, $0 * 1.5, $0 - 1L, $0 / 2.0f, $0 / $1, -$1;
describe r;
dump r;

-- case: promotion
nums = load 'numbers.tsv' as (a:int, b:int);
r = foreach nums generate a + 1L, a / 3.0, a / 3f, (double)a / b, (float)a * 0.1f, (int)(a * 1.5), a * 1e10;
describe r;
dump r;

-- case: constants
one = load 'daily/2025-01.txt';
r = foreach one generate 1, 2L, 1.5, 2.5F, 1e-4, 12345678.9, 0.001, 100.0, 'it\'s', 'a\\b', 'caf\u00e9', true, null, -3, .5;
describe r;
dump r;

-- case: nested_constants
one = load 'daily/2025-01.txt' as (k:chararray, n:int);
r = foreach one generate (1, 'a') as t, {(1, 2), (3, 4)} as b, ['k'#1, 'j'#2] as m, ($0, $1) as u, {$0, $1} as c, [$0, $1] as n;
describe r;
s = foreach r generate t, b, m#'j', u, c;
dump s;

-- case: casts_of_chararrays
a = load 'numbers.tsv' as (x:chararray, y:chararray);
b = foreach a generate x, (int)x as i, (long)x as l, (double)x as d, (float)y;
dump b;

-- case: casts_to_text
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
b = foreach staff generate CONCAT((chararray)id, ':', (chararray)pay), (chararray)(float)pay as f, (int)pay, (long)(pay * 1e6), (int)(pay * 1e6);
dump b;

-- case: bincond
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH staff GENERATE name, (age > 30 ? 'senior' : 'junior') AS level, (pay IS NULL ? 0 : pay) AS pay, (boss IS NOT NULL ? boss : -1), (age < 20 ? null : (age < 40 ? 1 : 2L));
DESCRIBE r;
DUMP r;

-- case: case_forms
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH staff GENERATE id,
    (CASE team WHEN 'eng' THEN 'E' WHEN 'ops' THEN 'O' ELSE '?' END) AS letter,
    CASE WHEN age < 25 THEN 1 WHEN pay > 5000 THEN 2 END AS band,
    CASE id % 2 WHEN 0 THEN 'even' WHEN 1 THEN 'odd' END;
DESCRIBE r;
DUMP r;

-- case: three_valued_logic
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
a = FILTER staff BY NOT (age > 30);
b = FILTER staff BY age > 30 OR pay < 4000;
c = FILTER staff BY NOT (age > 30 AND team == 'eng');
a1 = FOREACH a GENERATE 'a', id; b1 = FOREACH b GENERATE 'b', id; c1 = FOREACH c GENERATE 'c', id;
u = UNION a1, b1, c1;
DUMP u;

-- case: in_and_matches
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
a = FILTER staff BY team IN ('eng', 'ops') AND NOT name MATCHES 'G.*' OR id IN (6) OR name matches 'v';
b = FOREACH a GENERATE id, name;
DUMP b;

-- case: word_comparisons
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
a = FILTER staff BY (team eq 'eng' and name neq 'Asha') or name gte 'F' or hired lt '2016';
b = FOREACH a GENERATE name;
DUMP b;

-- case: untyped_comparisons
n = load 'numbers.tsv' as (a, b);
r = foreach n generate a, (a > b ? 'gt' : 'le'), (a > 9 ? 1 : 0), (a == '10' ? 1 : 0), (a >= 3.5 ? 1 : 0);
dump r;

-- case: conditions_as_values
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH staff GENERATE id, (age > 30 ? true : false) AS old, STARTSWITH(name, 'A') AS a;
s = FILTER r BY old == true OR a;
DESCRIBE s;
DUMP s;

-- case: ranges_and_star
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
a = FOREACH staff GENERATE .. name, pay .. hired, $6 .., id * 2 AS twice;
DESCRIBE a;
b = FOREACH a GENERATE *, 'x' AS mark;
DESCRIBE b;
DUMP b;

-- case: as_with_types
n = load 'numbers.tsv' as (a, b);
r = foreach n generate a as x:int, b as y:chararray, 1 as z:long;
describe r;
s = foreach r generate x + z, y;
dump s;

-- case: map_lookups
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate name, stats#'games' as games, (int)stats#'goals' * 2, stats#'avg' * 2.0, stats#'none';
describe r;
s = filter r by games > 10;
dump s;

-- case: tuple_fields
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate body.height, body.$1, body.(weight, height), roles.role;
describe r;
dump r;

-- case: tuple_equality
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
t = foreach A generate (k, n) as pair, tag;
f = filter t by pair == ('b', 1);
dump f;

-- case: comments_and_case
/* A block comment;
   over two lines */
a = LoAd 'teams.csv' uSiNg PigStorage(',') As (code:CHARARRAY, Code:chararray); -- two different fields
A = foreach a generate Code, '--not a comment; /* nor this */' as s;
Dump A;

-- case: previous_relation
=> load 'teams.csv' using PigStorage(',') as (code, title);
=> filter @ by code is not null;
dump @;

-- case: inline_operators
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH (GROUP (FILTER staff BY age > 20) BY team) GENERATE group, COUNT($1);
DUMP r;

-- case: alias_reuse
a = load 'pairs.tsv' as (k, n:int);
a = filter a by n > 1;
b = a;
a = foreach a generate n;
dump b;
describe a;

-- case: scalars
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
everyone = GROUP staff ALL;
totals = FOREACH everyone GENERATE SUM(staff.pay) AS pay, COUNT(staff) AS heads;
share = FOREACH staff GENERATE name, ROUND_TO(pay / totals.pay, 3) AS share, (int)totals.$1;
DESCRIBE share;
DUMP share;

-- case: scalar_in_filter
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
mean = FOREACH (GROUP staff ALL) GENERATE AVG(staff.age) AS age;
older = FILTER staff BY age > mean.age;
names = FOREACH older GENERATE name;
DUMP names;

-- case: scalar_with_many_rows
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
r = FOREACH staff GENERATE name, teams.code;
DUMP r;

-- case: precedence
nums = load 'numbers.tsv' as (a:int, b:int);
r = foreach nums generate a - b - 1, a - -b * 2, (double)a / 2 * 2, -a % 3, (a) + (b), 2 * (a + 1), (a > 0 and b > 2 or not b > 0 ? 'y' : 'n');
dump r;

-- case: constant_in_parentheses
one = load 'daily/2025-01.txt';
r = foreach one generate (1), ('a'), ($0), (-1), (1 + 2);
describe r;
dump r;

-- case: rounding_whole_numbers
one = load 'daily/2025-01.txt' as (k, n:int);
r = foreach one generate ROUND(n) as a, ROUND(n * 1L) as b, ROUND_TO(n, 1) as c, ABS(-n * 1L) as d, FLOOR(n) as e;
describe r;
dump r;

-- case: float_against_double
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
p = FOREACH orders GENERATE id, price / 10 AS tenth;
r = FOREACH p GENERATE tenth, (tenth == 0.35 ? 1 : 0), (tenth == 0.35f ? 1 : 0), tenth * 1.0;
DUMP r;

-- case: null_constants
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
r = FOREACH A GENERATE (chararray)null AS s, n + null AS m, (k == null ? 1 : 0) AS e, null AS nothing:int;
DESCRIBE r;
DUMP r;

-- case: renaming_inside_bags
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = FOREACH (GROUP A BY k) GENERATE group AS key, A.(n, tag) AS rows:{row:(number:int, letter:chararray)}, TOTUPLE(group, 1) AS pair:(x, y);
DESCRIBE g;
r = FOREACH g GENERATE key, SUM(rows.number), pair.y;
DUMP r;
