-- case: substrings
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH staff GENERATE SUBSTRING(name, 0, 2), SUBSTRING(name, 3, 99), SUBSTRING(name, 4, 5), SUBSTRING(name, 2, 1), SUBSTRING(name, -1, 2), SUBSTRING(hired, 0, INDEXOF(hired, '-', 0));
DUMP r;

-- case: searching
poem = LOAD 'poem.txt' USING TextLoader() AS (line:chararray);
r = FOREACH poem GENERATE INDEXOF(line, 'ran', 0), INDEXOF(line, 'ran', 9), INDEXOF(line, 'fox'), LAST_INDEX_OF(line, 'ran'), STARTSWITH(line, 'ran'), ENDSWITH(line, 'too'), SIZE(line);
DESCRIBE r;
DUMP r;

-- case: cases_and_trimming
n = load 'numbers.tsv' as (a:chararray);
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
x = foreach n generate CONCAT('<', TRIM(a), '><', LTRIM(a), '><', RTRIM(a), '>');
dump x;
named = filter staff by name is not null and team is not null;
y = foreach named generate UPPER(name), LOWER(name), LCFIRST(name), UCFIRST(team), EqualsIgnoreCase(team, 'ENG');
dump y;

-- case: replace
poem = LOAD 'poem.txt' USING TextLoader() AS (line:chararray);
r = FOREACH poem GENERATE REPLACE(line, '[^a-zA-Z\\s]+', ''), REPLACE(line, '(\\w+) (\\w+)', '$2 $1'), REPLACE(line, '\\p{Punct}|\\s+', '_');
STORE r INTO 'out/replaced' USING PigStorage('|');

-- case: regex_extract
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
r = FOREACH films GENERATE REGEX_EXTRACT(title, '\\((\\d{4})\\)', 1), REGEX_EXTRACT(title, '[A-Z]\\w+', 0), REGEX_EXTRACT(title, '(x)?(t)', 1), REGEX_EXTRACT(title, '(t)', 2), REGEX_EXTRACT_ALL(title, '(.*) \\((\\d+)\\)'), REGEX_EXTRACT_ALL(title, '(\\d+)'), REGEX_SEARCH(title, '([A-Z])');
DUMP r;

-- case: strsplit
one = load 'daily/2025-01.txt';
r = foreach one generate STRSPLIT('a,b,,c,,', ','), STRSPLIT('a,b,,c,,', ',', -1), STRSPLIT('a,b,c', ',', 2), STRSPLIT(' a  b'), STRSPLIT('abc', ''), STRSPLIT('1.2', '\\.'), STRSPLIT('', ','), STRSPLITTOBAG('x|y', '\\|'), SIZE(STRSPLIT(',', ','));
dump r;

-- case: strsplit_fields
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH staff GENERATE STRSPLIT(hired, '-').$0 AS year, (int)STRSPLIT(hired, '-', 3).$1 AS month;
DUMP r;

-- case: strsplittobag
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
g = FOREACH films GENERATE FLATTEN(STRSPLITTOBAG(genres, ';')) AS genre, id;
c = FOREACH (GROUP g BY genre) GENERATE group, COUNT(g);
DUMP c;

-- case: sprintf
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH staff GENERATE SPRINTF('%03d %-6s|%8.2f|%,d|%5s%%|%x|%e', id, name, pay, id * 100000, team, id + 9, pay);
DUMP r;

-- case: concat
a = load 'pairs.tsv' as (k, n, tag:chararray);
r = foreach a generate CONCAT(k, n), CONCAT(k, tag), CONCAT(CONCAT(tag, '_'), k);
describe r;
dump r;

-- case: sizes
a = load 'poem.txt' as (line);
r = foreach a generate SIZE(line), SIZE((chararray)line), SIZE(5), SIZE(TOTUPLE(line, 1));
dump r;

-- case: rounding
n = load 'numbers.tsv' as (a:double, b:float);
n = filter n by a is not null and a < 1000;
r = foreach n generate ROUND(a / 2), ROUND(b), FLOOR(a / 2), CEIL(a / 2), ABS(a), ABS((int)a), ROUND_TO(a / 8, 2), ROUND_TO(a / 8, 2, 4), ROUND_TO(b / 3, 1), ROUND_TO(a, -1);
describe r;
dump r;

-- case: maths
n = load 'numbers.tsv' as (a:int);
r = foreach n generate SQRT(a), ROUND(CBRT(a) * 1000), (float)LOG(a), (float)LOG10(a), (float)EXP(a), (float)SIN(a), (float)COS(a), (float)TAN(a), (float)ATAN(a), (float)ASIN(a / 10.0), (float)ACOS(a / 10.0), (float)TANH(a), (float)SINH(a), (float)COSH(a);
dump r;

-- case: maths_of_untyped
n = load 'others.tsv';
r = foreach n generate ABS($2), ROUND($2), SQRT($1), FLOOR($2);
describe r;
dump r;

-- case: constructors
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
known = FILTER teams BY code IS NOT NULL;
r = FOREACH known GENERATE TOTUPLE(code, floor) AS t, TOBAG(code, city) AS b, TOMAP(code, floor, 'x', 1) AS m, TOTUPLE(*) AS whole, TOBAG(code, floor) AS mixed;
DESCRIBE r;
DUMP r;

-- case: maps
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate KEYSET(stats), VALUELIST(stats), VALUESET(stats), INVERSEMAP(stats);
dump r;

-- case: map_from_bag
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
known = FILTER teams BY code IS NOT NULL;
r = FOREACH (GROUP known BY city) GENERATE group, TOMAP(known.(code, floor));
DUMP r;

-- case: bag_to_string_and_tuple
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate BagToString(roles), BagToString(roles, ', '), BagToTuple(roles), BagToString({(1, 2.5), (3, 4.0)}, '-');
dump r;

-- case: diff_and_subtract
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
g = COGROUP A BY k, B BY k;
r = FOREACH g GENERATE group, DIFF(A.n, B.n), SUBTRACT(A.n, B.n);
DUMP r;

-- case: top
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
g = GROUP orders BY item;
r = FOREACH g GENERATE FLATTEN(TOP(2, 0, orders));
s = FOREACH r GENERATE item, id;
DUMP s;

-- case: defined_functions
DEFINE Bottom TOP('ASC');
DEFINE Up org.apache.pig.builtin.UPPER();
DEFINE Csv PigStorage(',');
teams = LOAD 'teams.csv' USING Csv AS (code:chararray, title:chararray, city:chararray, floor:int);
r = FOREACH (GROUP teams BY Up(city)) GENERATE group, Bottom(1, 3, teams);
DUMP r;

-- case: pluck_tuple
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
DEFINE pluck PluckTuple('B::');
j = JOIN A BY k, B BY k;
r = FOREACH j GENERATE FLATTEN(pluck(*));
DESCRIBE r;
DUMP r;

-- case: date_parts
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
d = FOREACH orders GENERATE ToDate(placed, 'yyyy-MM-dd HH:mm:ss') AS at;
r = FOREACH d GENERATE at, GetYear(at), GetMonth(at), GetDay(at), GetHour(at), GetMinute(at), GetSecond(at), GetMilliSecond(at), GetWeek(at), GetWeekYear(at), ToUnixTime(at), ToMilliSeconds(at);
DESCRIBE r;
DUMP r;

-- case: date_formats
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
d = FOREACH staff GENERATE ToDate(hired) AS at;
r = FOREACH d GENERATE ToString(at), ToString(at, 'dd/MM/yy'), ToString(at, 'EEE, d MMM yyyy hh:mm a'), ToString(at, 'EEEE MMMM D \'week\' w Z');
DUMP r;

-- case: date_arithmetic
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
d = FOREACH staff GENERATE ToDate(hired) AS at, ToDate('2024-02-28T12:30:00.250Z') AS now;
r = FOREACH d GENERATE YearsBetween(now, at), MonthsBetween(now, at), WeeksBetween(now, at), DaysBetween(at, now), HoursBetween(now, at), MinutesBetween(now, at), SecondsBetween(now, at), MilliSecondsBetween(now, at), AddDuration(at, 'P1Y1M2DT3H'), SubtractDuration(at, 'P1W');
DUMP r;

-- case: date_zones
one = load 'daily/2025-01.txt' as (k, n:long);
r = foreach one generate ToDate('2024-07-01T10:00:00+02:00'), GetHour(ToDate('2024-07-01T10:00:00+02:00')), ToDate('2024-07-01 10:00', 'yyyy-MM-dd HH:mm', 'America/New_York'), ToDate('01/07/2024', 'dd/MM/yyyy', '-03:30'), ToDate(n * 1000000000L), ToDate('05/Jan/2024:09:16:10 +0100', 'dd/MMM/yyyy:HH:mm:ss Z');
dump r;

-- case: date_filter_group_order ordered
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
d = FOREACH orders GENERATE id, ToDate(SUBSTRING(placed, 0, 10), 'yyyy-MM-dd') AS day;
early = FILTER d BY day < ToDate('2024-03-01');
c = FOREACH (GROUP early BY day) GENERATE group AS day, COUNT(early);
o = ORDER c BY day DESC;
DUMP o;

-- case: bad_date
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
d = FOREACH raw GENERATE ToDate(placed, 'yyyy-MM-dd HH:mm:ss');
DUMP d;

-- case: wrong_case
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
r = FOREACH (GROUP A ALL) GENERATE count(A);
DUMP r;

-- case: wrong_argument
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
r = FOREACH A GENERATE SUM(n);
DUMP r;

-- case: text_plus_number
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
r = FOREACH A GENERATE k + 1;
DUMP r;

-- case: text_against_number
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
r = FILTER A BY k == 1;
DUMP r;

-- case: unique_id
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
r = FOREACH teams GENERATE UniqueID() AS id, code;
DUMP r;

-- case: covariance_and_correlation
SET pig.exec.nocombiner true;
b = LOAD 'others.tsv' AS (k, x:double, y:double);
known = FILTER b BY x IS NOT NULL;
g = GROUP known ALL;
c = FOREACH g GENERATE FLATTEN(COV(known.x, known.y));
r = FOREACH g GENERATE FLATTEN(COR(known.x, known.y));
DUMP c;
DUMP r;
