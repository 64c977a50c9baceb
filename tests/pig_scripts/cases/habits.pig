-- case: equal_instants
a = LOAD 'instants.tsv' AS (k:chararray, t:datetime);
g = FOREACH (GROUP a BY t) GENERATE ToMilliSeconds(group), COUNT_STAR(a);
DUMP g;
d = DISTINCT (FOREACH a GENERATE t);
n = FOREACH (GROUP d ALL) GENERATE COUNT_STAR(d);
DUMP n;
m = FOREACH (GROUP a ALL) { u = DISTINCT a.t; GENERATE COUNT_STAR(u); };
DUMP m;
-- case: equal_instants_sort ordered
a = LOAD 'instants.tsv' AS (k:chararray, t:datetime);
b = FOREACH (ORDER a BY t, k) GENERATE k;
DUMP b;
-- case: zone
a = LOAD 'teams.csv' USING PigStorage(',');
b = FOREACH (LIMIT a 1) GENERATE ToDate('2024-03-09 12:00', 'yyyy-MM-dd HH:mm', 'America/New_York') AS t;
c = FOREACH b GENERATE AddDuration(t, 'P2D'), SubtractDuration(t, 'P200D'), AddDuration(t, 'PT48H'), AddDuration(ToDate('2024-03-09T12:00'), 'P2D');
DUMP c;
-- case: python_2_syntax
REGISTER 'old_syntax.jy' USING jython AS old;
a = LOAD 'numbers.tsv' AS (x:chararray, y:chararray);
b = FOREACH a GENERATE old.parsed(x), old.cleaned(x);
DUMP b;
-- case: assert_late
a = LOAD 'pairs.tsv' AS (k, n:int);
b = FOREACH a GENERATE k;
ASSERT a BY n > 100, 'small';
STORE b INTO 'out/b';
-- case: flatten_more
a = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
b = FOREACH a GENERATE id, FLATTEN(STRSPLIT(genres, ';')) AS (g1:chararray, g2:chararray);
DUMP b;
-- case: untyped_max_join
a = LOAD 'staff.tsv';
g = GROUP a BY $3;
m = FOREACH g GENERATE group, MAX(a.$4) AS top;
j = JOIN m BY ($0, top), a BY ($3, $4);
r = FOREACH j GENERATE $0, $3, $1;
DUMP r;
-- case: pigmix_map
a = LOAD 'players.tsv' AS (name, team, roles, stats, size);
b = FOREACH a GENERATE name, (map[])stats AS stats, FLATTEN((bag{tuple(chararray)})roles) AS role;
c = FOREACH b GENERATE name, (role == 'wing' ? stats#'goals' : stats#'games') AS n;
d = GROUP c BY name PARALLEL 40;
e = FOREACH d GENERATE group, COUNT(c) AS cnt, SUM(c.n);
STORE e INTO 'out/e';
-- case: anti_join
a = LOAD 'pairs.tsv' AS (k, n, t);
b = LOAD 'others.tsv' AS (k, n, v);
c = COGROUP b BY k, a BY k;
d = FILTER c BY COUNT(a) == 0;
e = FOREACH d GENERATE FLATTEN(b);
DUMP e;
f = FOREACH c GENERATE group, FLATTEN((IsEmpty(a) ? {('none')} : a.t));
DUMP f;
-- case: log_analysis
raw = LOAD 'access.log' USING TextLoader AS (line:chararray);
base = FOREACH raw GENERATE FLATTEN((tuple(chararray,chararray,chararray,int,int)) REGEX_EXTRACT_ALL(line, '^(\\S+) \\S+ \\S+ \\[([\\w:/]+\\s[+\\-]\\d{4})\\] "(.+?)" (\\S+) (\\S+) .*')) AS (ip:chararray, time:chararray, request:chararray, status:int, bytes:int);
t = FOREACH (FILTER base BY ip IS NOT NULL) GENERATE ToDate(time, 'dd/MMM/yyyy:HH:mm:ss Z') AS at, bytes;
h = FOREACH (GROUP t BY GetHour(at)) { n = COUNT($1); s = SUM($1.bytes); GENERATE $0, n, (float)s / n, ROUND(s * 100.0 / 7) / 100.0, ROUND_TO((double)s/1024, 2); };
DUMP h;
-- case: percent_scalar
a = LOAD 'staff.tsv' AS (id:int, name, age:int, team, pay:float);
t = FOREACH (GROUP a ALL) GENERATE COUNT(a) AS n, AVG(a.pay) AS mean;
b = FOREACH (GROUP a BY team) GENERATE group, (float)COUNT(a) / (float)t.n * 100, AVG(a.pay) - t.$1, MAX(a.pay) * 1.1f, SUM(a.age) / COUNT(a);
DUMP b;
-- case: union_mismatch
a = LOAD 'pairs.tsv' AS (k:chararray, n:int);
b = LOAD 'others.tsv' AS (k:chararray, n:float, v:double);
u = UNION a, b;
DESCRIBE u;
g = FOREACH (GROUP u BY $0) GENERATE group, COUNT(u);
DUMP g;
o = ORDER u BY $0;
DUMP o;
-- case: self_pairs
a = LOAD 'pairs.tsv' AS (k:chararray, n:int, t:chararray);
g = GROUP a BY k;
p = FOREACH g GENERATE FLATTEN(a.n) AS x, FLATTEN(a.n) AS y;
q = FILTER p BY x <= y;
r = FOREACH (GROUP q BY (x, y)) GENERATE group.x, group.$1, COUNT(q), group;
s = ORDER r BY $2 DESC, $0;
DUMP s;
-- case: params
%default DAY `echo 2024-01`;
%declare DIR 'daily';
%default N 2;
%default COND 'n > 1'
SET job.name 'my job';
set default_parallel 3
a = LOAD '$DIR/${DAY}*' ;
b = LIMIT a $N;
c = FOREACH (GROUP b ALL) GENERATE COUNT_STAR(b), '$DAY', REPLACE('a.b', '\\.b\$', '');
DUMP c
-- case: null_compare
a = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, day:chararray, boss:int);
SPLIT a INTO x IF age >= 30 AND (team == 'eng' OR pay > 5000), y IF NOT age >= 30, z OTHERWISE;
c = FOREACH a GENERATE name, (CASE WHEN age IS NULL THEN 'none' WHEN age < 30 THEN 'young' ELSE 'old' END), (CASE boss WHEN 1 THEN 'a' ELSE 'b' END), DaysBetween(ToDate('2024-01-01'), ToDate(day, 'yyyy-MM-dd')), ToString(ToDate(day), 'EEE MMM yy'), GetWeek(ToDate(day));
DUMP x; DUMP y; DUMP z; DUMP c;
-- case: multi_outer
a = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, day:chararray, boss:int);
b = FOREACH a GENERATE *;
j = JOIN a BY boss LEFT OUTER, b BY id USING 'replicated';
t = LOAD 'teams.csv' USING PigStorage(',') AS (team, title);
k = JOIN j BY a::team FULL, t BY team;
r = FOREACH k GENERATE j::a::name, b::name, (title IS NULL ? 'n/a' : title), a::age .. a::pay;
DUMP r;
-- case: group_all_empty
a = LOAD 'pairs.tsv' AS (k:chararray, n:int);
e = FILTER a BY n > 99;
c = FOREACH (GROUP e ALL) GENERATE COUNT(e) AS n;
DUMP c;
d = FOREACH a GENERATE k, c.n;
DUMP d;
f = FOREACH (GROUP a BY 1) GENERATE group, COUNT(a), MIN(a.k);
DUMP f;
-- case: nested_counts
a = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double);
r = FOREACH (GROUP a BY team) { old = FILTER a BY age > 30; none = FILTER a BY age > 99; ages = a.age; u = DISTINCT ages; best = TOP(1, 4, a); GENERATE FLATTEN(group), COUNT(old), SUM(none.pay), AVG(none.age), COUNT(u), FLATTEN(best.name), TOMAP('n', COUNT(a)); }
STORE r INTO 'out/r' USING PigStorage('\u0001');
-- case: json_loose
a = LOAD 'events.json' USING JsonLoader('u:chararray, n:int');
DUMP a;
-- case: typed_aggregates
a = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
b = FOREACH (GROUP a ALL) GENERATE IntSum(a.n), DoubleAvg(a.v), StringMax(a.k), org.apache.pig.builtin.COUNT(a);
DUMP b;
-- case: constructors
a = LOAD 'pairs.tsv' AS (k:chararray, n:int);
b = FOREACH a GENERATE k, n, [k, n] AS m, (k, n) AS t, {(k), ('z')} AS g;
c = FOREACH b GENERATE m#'a', t.$1, t.k, FLATTEN(g), SIZE(t), FLATTEN(KEYSET(m));
DUMP c;
-- case: chararray_number
a = LOAD 'numbers.tsv' AS (x:chararray, y:chararray);
b = FOREACH a GENERATE (int)x + (int)y, (double)x / (double)y, (float)x / (int)y, (long)x * 1000000000, INDEXOF(x, '-', 0), SUBSTRING(x, 1, 50), STRSPLIT(x, '', 0);
DUMP b;
