-- case: no_schema
A = LOAD 'numbers.tsv';
DESCRIBE A;
DUMP A;

-- case: typed_fields
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
DESCRIBE staff;
DUMP staff;

-- case: names_without_types
a = load 'numbers.tsv' as (x, y);
describe a;
dump a;

-- case: text_to_every_number
a = load 'numbers.tsv' as (x, y);
b = foreach a generate (int)x, (long)x as l, (float)x as f, (double)y, (chararray)y as c, (boolean)x as b;
describe b;
dump b;

-- case: nested_types
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
describe players;
dump players;

-- case: nested_shorthand
p = load 'players.tsv' as (name, club, roles:{(role)}, stats:[int], body:(h, w));
describe p;
q = foreach p generate name, stats#'games' + 1, body.h, roles;
describe q;
dump q;

-- case: nested_without_inner_schemas
p = load 'players.tsv' as (name:chararray, club, roles:bag{}, stats:map[], body:tuple());
describe p;
q = foreach p generate name, SIZE(roles), body.$0;
dump q;

-- case: cast_to_nested
p = load 'players.tsv';
q = foreach p generate $0, (bag{tuple(chararray)})$2, (map[])$3, (tuple(int,float))$4;
describe q;
dump q;

-- case: folder_glob_and_list
a = load 'daily' as (k, n:int);
b = load 'daily/2024-*.txt' as (k, n:int);
c = load 'daily/2024-01.txt,daily/2025-01.txt' as (k, n:int);
d = load 'daily/{2024-02,2025-01}.txt' as (k, n:int);
a1 = foreach a generate 'a', *; b1 = foreach b generate 'b', *;
c1 = foreach c generate 'c', *; d1 = foreach d generate 'd', *;
everything = union a1, b1, c1, d1;
dump everything;

-- case: tag_file
a = load 'daily' using PigStorage('\t', '-tagFile') as (file:chararray, k, n:int);
dump a;

-- case: text_loader
a = LOAD 'poem.txt' USING TextLoader;
describe a;
b = FOREACH a GENERATE SIZE($0), $0;
DUMP b;

-- case: double_colon_delimited
r = LOAD 'ratings.dat' USING PigStorage(':') AS (user:int, x, film:int, y, stars:int);
s = FOREACH r GENERATE user, film, stars;
STORE s INTO 'out/ratings' USING org.apache.pig.builtin.PigStorage('\u003B');

-- case: store_nested
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
store players into 'out/tabs';
store players into 'out/bars' using PigStorage('|');

-- case: store_then_load
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
young = FILTER staff BY age < 30;
STORE young INTO 'out/young' USING PigStorage(',');
back = LOAD 'out/young' USING PigStorage(',') AS (id:long, name);
DUMP back;

-- case: stored_schema
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
STORE teams INTO 'out/teams' USING PigStorage(';', '-schema');
exec;
back = LOAD 'out/teams' USING PigStorage(';');
DESCRIBE back;
high = FILTER back BY floor > 2;
DUMP high;

-- case: json_loader
e = LOAD 'events.json' USING JsonLoader('user:chararray, n:int, score:double, ok:boolean, tags:{(tag:chararray)}, place:(city:chararray, zip:int), extra:map[]');
DESCRIBE e;
f = FOREACH e GENERATE user, n, score, ok, tags, place.city, extra#'k';
DUMP f;

-- case: json_storage
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
p = foreach players generate name, roles, body, SIZE(name) as size, (name matches 'A.*' ? 1 : 0) as a;
store p into 'out/json' using JsonStorage();

-- case: json_round_trip
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
p = foreach players generate name, roles, body, SIZE(name) as size, ['club', club] as extra, 1.5f as f, true as yes;
store p into 'out/json' using JsonStorage();
exec;
q = load 'out/json' using JsonLoader();
describe q;
dump q;

-- case: empty_input
e = load 'empty.txt' as (x:int);
g = group e all;
c = foreach g generate COUNT(e);
dump c;

-- case: missing_columns_without_schema
a = load 'numbers.tsv';
b = foreach a generate $2, $1, $0;
describe b;
dump b;

-- case: open_range_without_schema
a = load 'staff.tsv';
b = foreach a generate $4 .., $0;
describe b;
c = filter b by $0 > 5000;
dump c;

-- case: boolean_and_datetime_columns
a = load 'staff.tsv' as (id:int, name, age, team, pay:bigdecimal, hired:datetime, boss:biginteger);
b = foreach a generate id, hired, GetYear(hired), pay, pay * 2, boss + 10;
describe b;
dump b;

-- case: malformed_nested_text
a = load 'malformed.tsv' as (t:(a:int, b:chararray), g:{(x:int, y:chararray)}, m:[chararray]);
dump a;
