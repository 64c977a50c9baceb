-- case: word_count
lines = load 'poem.txt' as (line);
words = foreach lines generate flatten(TOKENIZE(line)) as word;
grpd = group words by word;
cntd = foreach grpd generate group, COUNT(words);
describe words;
describe grpd;
describe cntd;
dump cntd;

-- case: tokenize
poem = LOAD 'poem.txt' USING TextLoader() AS (line:chararray);
t = FOREACH poem GENERATE TOKENIZE(line), TOKENIZE(line, 'an.') AS other;
DESCRIBE t;
STORE t INTO 'out/tokens';

-- case: empty_and_null_bags
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate name, flatten(roles);
describe r;
dump r;

-- case: tuple
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate name, flatten(body), club;
describe r;
dump r;

-- case: two_bags_multiply
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
r = FOREACH films GENERATE id, FLATTEN(TOKENIZE(title)) AS word, FLATTEN(TOKENIZE(genres, ';')) AS genre;
DUMP r;

-- case: map
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players generate name, flatten(stats);
describe r;
dump r;

-- case: keeping_empty_bags
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
known = filter players by roles is not null;
r = foreach known generate name, flatten((IsEmpty(roles) ? {('none')} : roles)) as role;
dump r;

-- case: group_key
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY (k, tag);
r = FOREACH g GENERATE FLATTEN(group), COUNT_STAR(A) AS n;
DESCRIBE r;
s = FOREACH g GENERATE FLATTEN(group) AS (x, y), group.k, SUM(A.n);
DESCRIBE s;
DUMP s;

-- case: ungroup
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY k;
r = FOREACH g GENERATE COUNT(A) AS size, FLATTEN(A);
DESCRIBE r;
s = FOREACH r GENERATE size, k, A::tag;
DESCRIBE s;
DUMP s;

-- case: projected_bag
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY k;
r = FOREACH g GENERATE group, FLATTEN(A.(n, tag));
DESCRIBE r;
DUMP r;

-- case: strsplit_as
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
r = FOREACH films GENERATE id, FLATTEN(STRSPLIT(genres, ';')) AS (first:chararray, second:chararray);
DESCRIBE r;
s = FOREACH r GENERATE id, UPPER(first);
DUMP s;

-- case: strsplit_without_schema
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
r = FOREACH films GENERATE id, FLATTEN(STRSPLIT(genres, ';'));
DESCRIBE r;
DUMP r;

-- case: strsplit_positions
r = LOAD 'ratings.dat' AS (line:chararray);
s = FOREACH r GENERATE FLATTEN(STRSPLIT(line, '::'));
t = FOREACH s GENERATE (int)$1 AS film, (int)$2 AS stars;
u = FOREACH (GROUP t BY film) GENERATE group, AVG(t.stars);
DUMP u;

-- case: scalar
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
r = FOREACH A GENERATE FLATTEN(k), FLATTEN(n + 1) AS m;
DESCRIBE r;
DUMP r;

-- case: unpivot
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
r = FOREACH teams GENERATE code, FLATTEN(TOBAG(TOTUPLE('title', title), TOTUPLE('city', city))) AS (field, value);
DESCRIBE r;
DUMP r;

-- case: access_log
logs = LOAD 'access.log' USING TextLoader AS (line:chararray);
parsed = FOREACH logs GENERATE FLATTEN(REGEX_EXTRACT_ALL(line, '^(\\S+) \\S+ (\\S+) \\[([^\\]]+)\\] "(\\w+) (\\S+)[^"]*" (\\d{3}) (\\S+) "(.*)"'))
    AS (ip:chararray, user:chararray, time:chararray, method:chararray, url:chararray, status:chararray, bytes:chararray, agent:chararray);
good = FOREACH (FILTER parsed BY ip IS NOT NULL) GENERATE ip, (int)status, (long)bytes;
hits = FOREACH (GROUP good BY ip) GENERATE group AS ip, COUNT(good), SUM(good.bytes), MAX(good.status);
DESCRIBE hits;
DUMP hits;

-- case: numbers_from_split_text
r = LOAD 'ratings.dat' AS (line:chararray);
s = FOREACH r GENERATE FLATTEN(STRSPLIT(line, '::')) AS (user:int, film:int, stars:double);
t = FOREACH (GROUP s BY user) GENERATE group, SUM(s.stars);
DUMP t;

-- case: cast_of_split_text
logs = LOAD 'edges.txt' AS (line:chararray);
p = FOREACH logs GENERATE FLATTEN((tuple(chararray, chararray))REGEX_EXTRACT_ALL(line, '(.) (.)')) AS (src:chararray, dst:chararray);
DUMP p;

-- case: tobag_of_columns
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
r = FOREACH B GENERATE k, FLATTEN(TOBAG(n, v)) AS value;
DUMP r;

-- case: tobag_of_unknown_columns
a = LOAD 'daily';
r = FOREACH a GENERATE FLATTEN(TOBAG(*));
s = FOREACH a GENERATE SIZE(TOTUPLE(*)), $0;
DUMP r;
DUMP s;

-- case: one_level_only
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP (GROUP A BY (k, tag)) BY group.k;
r = FOREACH g GENERATE FLATTEN($1);
s = FOREACH r GENERATE $0.tag, COUNT_STAR($1);
DUMP s;
