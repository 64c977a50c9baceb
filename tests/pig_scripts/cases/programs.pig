-- case: tf_idf
docs = LOAD 'films.psv' USING PigStorage('|') AS (doc_id:int, text:chararray, more:chararray);
tokens = FOREACH docs GENERATE doc_id, FLATTEN(TOKENIZE(LOWER(CONCAT(text, CONCAT(' ', more))), ' ;()')) AS token;
tf = FOREACH (GROUP tokens BY (doc_id, token)) GENERATE FLATTEN(group) AS (doc_id, token), COUNT(tokens) AS hits;
sized = FOREACH (GROUP tf BY doc_id) GENERATE group AS doc_id, FLATTEN(tf.(token, hits)) AS (token, hits), SUM(tf.hits) AS size;
df = FOREACH (GROUP sized BY token) GENERATE FLATTEN(sized) AS (doc_id, token, hits, size), COUNT(sized) AS docs_with;
n = FOREACH (GROUP docs ALL) GENERATE COUNT(docs) AS total;
scores = FOREACH df {
    idf = LOG((double)n.total / (double)docs_with);
    freq = (double)hits / (double)size;
    GENERATE doc_id, token, ROUND_TO(freq * idf, 4) AS score;
};
STORE scores INTO 'out/tfidf' USING PigStorage(',');

-- case: movie_ratings ordered
raw = load 'ratings.dat' using TextLoader as (line:chararray);
parts = foreach raw generate flatten(STRSPLIT(line, '::', 3)) as (u:chararray, m:chararray, r:chararray);
ratings = foreach parts generate (int)u as user, (int)m as movie, (float)r as rating;
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
by_movie = group ratings by movie;
means = foreach by_movie generate group as movie, AVG(ratings.rating) as mean, COUNT(ratings) as votes;
named = join means by movie left outer, films by id;
report = foreach named generate (title is null ? 'unknown' : title) as title, mean, votes, REGEX_EXTRACT(title, '\\((\\d+)\\)$', 1) as year;
best = order report by mean desc, title;
dump best;

-- case: max_temperature
records = LOAD 'numbers.tsv' AS (temperature:int, quality:int);
filtered_records = FILTER records BY temperature != 9999 AND
    (quality == 0 OR quality == 1 OR quality == 2 OR quality == 3);
grouped_records = GROUP filtered_records BY quality;
max_temp = FOREACH grouped_records GENERATE group,
    MAX(filtered_records.temperature);
DUMP max_temp;

-- case: row_with_the_maximum
s = load 'staff.tsv' using PigStorage('\t');
t = foreach s generate $1 as name, $3 as team, $4 as pay;
g = group t by (team);
m = foreach g generate group as grp, MAX(t.pay) as top;
j = join m by ($0, top), t by (team, pay);
r = foreach j generate $0, $2, $1;
dump r;

-- case: inverted_index
a = load 'daily' using PigStorage('\t', '-tagFile') as (file:chararray, word:chararray);
g = group a by word;
r = foreach g { files = a.file; d = distinct files; o = order d by file; generate group, BagToString(o, '|'), SIZE(d); };
store r into 'out/index';

-- case: character_frequency ordered
poem = LOAD 'poem.txt' USING TextLoader() AS (line:chararray);
letters = FOREACH poem GENERATE FLATTEN(TOKENIZE(REPLACE(UPPER(line), '', '|'), '|')) AS letter;
vowels = FILTER letters BY letter IN ('A', 'E', 'I', 'O', 'U', 'É');
counts = FOREACH (GROUP vowels BY letter) GENERATE group, COUNT(vowels);
sorted = ORDER counts BY $0;
DUMP sorted;

-- case: mutual_friends
edges = LOAD 'edges.txt' USING PigStorage(' ') AS (src:chararray, dst:chararray);
back = FOREACH edges GENERATE dst AS src, src AS dst;
both = DISTINCT (UNION edges, back);
lists = FOREACH (GROUP both BY src) GENERATE group AS person, both.dst AS friends;
pairs = FOREACH lists GENERATE person, FLATTEN(friends) AS one, FLATTEN(friends) AS two;
ordered = FILTER pairs BY one < two;
r = FOREACH (GROUP ordered BY (one, two)) GENERATE FLATTEN(group), ordered.person;
DUMP r;

-- case: matrix_product
M = LOAD 'ratings.dat' USING PigStorage(':') AS (row:int, x, col:int, y, value:double);
N = FOREACH M GENERATE col AS row, row AS col, value;
J = JOIN M BY col FULL OUTER, N BY row;
P = FOREACH J GENERATE M::row AS r, N::col AS c, (M::value) * (N::value) AS value;
R = FOREACH (GROUP P BY (r, c)) GENERATE group.$0 AS row, group.$1 AS col, SUM(P.value) AS val;
DUMP R;

-- case: variance
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
x = FOREACH staff GENERATE team, age, age * age AS squared;
s = FOREACH (GROUP x BY team) {
    n = COUNT(x.age);
    mean = AVG(x.age);
    GENERATE group, n AS n, SQRT(SUM(x.squared) / (double)n - mean * mean) AS deviation;
};
DUMP s;

-- case: monthly_revenue ordered
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id, customer, item, quantity, price, placed);
body = FILTER raw BY id != 'id';
lines = FOREACH body GENERATE ToString(ToDate((chararray)placed, 'yyyy-MM-dd HH:mm:ss'), 'yyyy-MM') AS month, (int)quantity * (double)price AS amount;
months = FOREACH (GROUP lines BY month) GENERATE group AS month, SUM(lines.amount) AS revenue;
ranked = RANK months BY revenue DESC;
r = FOREACH (ORDER ranked BY month) GENERATE month, SPRINTF('%.1f', revenue), $0;
DUMP r;

-- case: hits_per_hour
logs = LOAD 'access.log' USING PigStorage(' ') AS (ip, identity, user, time:chararray, zone, method:chararray, url:chararray, protocol, status:int, bytes:long);
ok = FILTER logs BY status >= 200 AND status < 400 AND NOT (url MATCHES '(?i).*\\.(PNG|gif)$');
hours = FOREACH ok GENERATE SUBSTRING(time, 13, 15) AS hour, REPLACE(url, '\\?.*', '') AS page, bytes;
r = FOREACH (GROUP hours BY (hour, page)) GENERATE group.hour, group.page, COUNT(hours), SUM(hours.bytes) / 1024.0;
STORE r INTO 'out/hours';

-- case: latest_record_per_key
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
latest = FOREACH (GROUP orders BY customer) {
    newest_first = ORDER orders BY placed DESC;
    one = LIMIT newest_first 1;
    GENERATE FLATTEN(one);
};
DESCRIBE latest;
r = FOREACH latest GENERATE customer, one::item;
DUMP r;

-- case: pivot
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
flags = FOREACH orders GENERATE customer, (item == 'tea' ? quantity : 0) AS tea, (item != 'tea' ? 1 : 0) AS other;
r = FOREACH (GROUP flags BY customer) GENERATE group, SUM(flags.tea), SUM(flags.other), (SUM(flags.tea) IS NULL ? 0L : MAX(flags.tea));
DUMP r;

-- case: set_difference
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
g = COGROUP A BY k, B BY k;
only_b = FILTER g BY COUNT(A) == 0 AND NOT IsEmpty(B);
r = FOREACH only_b GENERATE FLATTEN(B);
DUMP r;

-- case: outer_join_by_cogroup
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
g = COGROUP A BY k, B BY k;
r = FOREACH g GENERATE group, FLATTEN((IsEmpty(A) ? null : A.tag)), FLATTEN(B.v);
DUMP r;

-- case: nearest_centre
points = LOAD 'others.tsv' AS (name:chararray, x:int, y:double);
centres = LOAD 'daily/2024-01.txt' AS (centre:chararray, at:int);
distances = FOREACH (CROSS points, centres) GENERATE y, centre, ABS(y - at * 20) AS distance;
nearest = FOREACH (GROUP distances BY y) { o = ORDER distances BY distance, centre; l = LIMIT o 1; GENERATE FLATTEN(l.centre), group; };
DUMP nearest;

-- case: distinct_users_overall
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
r = FOREACH (GROUP orders ALL) {
    customers = DISTINCT orders.customer;
    pairs = DISTINCT orders.(customer, item);
    cheap = FILTER orders BY price < 3.0;
    cheap_items = DISTINCT cheap.item;
    GENERATE COUNT(customers), COUNT_STAR(customers), COUNT_STAR(pairs), COUNT(cheap_items);
};
DUMP r;

-- case: join_then_filter_on_both
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
j = JOIN staff BY team FULL, teams BY code;
f = FILTER j BY (city == 'Oslo' AND age > 20) OR staff::id IS NULL OR teams::floor IS NULL;
r = FOREACH f GENERATE staff::id .. staff::name, floor ..;
DUMP r;

-- case: typed_with_untyped_join
a = load 'pairs.tsv';
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
j = join a by $0, B by k;
r = foreach j generate $1 + 1, $5 * 2.0;
dump r;

-- case: bag_of_maps
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach (group players by club) { scorers = filter players by stats#'goals' is not null; goals = foreach scorers generate (int)stats#'goals' as n; generate group, SUM(goals.n), players.stats; };
dump r;

-- case: typed_map_flatten
p = load 'players.tsv' as (name:chararray, club, roles, stats:map[double]);
r = foreach p generate name, flatten(stats);
describe r;
dump r;

-- case: store_and_reload_groups
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY (k, n);
STORE g INTO 'out/groups';
back = LOAD 'out/groups' AS (key:(k:chararray, n:int), rows:{row:(k:chararray, n:int, tag:chararray)});
r = FOREACH back GENERATE key.k, key.n + 1, COUNT_STAR(rows), MAX(rows.tag);
DUMP r;

-- case: emoji
one = load 'daily/2025-01.txt';
t = foreach one generate 'a\uD83D\uDE00bß' as s;
r = foreach t generate SIZE(s), INDEXOF(s, 'b', 0), SUBSTRING(s, 1, 4), UPPER(s), LAST_INDEX_OF(s, 'ß');
dump r;

-- case: big_numbers
n = load 'others.tsv' as (k, a:biginteger, b:bigdecimal);
r = foreach n generate a * 10000000000000000000BI, b / 3BD, b - 0.25BD, (int)b, (double)a;
dump r;
t = foreach (group n all) generate SUM(n.a), SUM(n.b), AVG(n.b), MAX(n.b);
dump t;

-- case: long_overflow
one = load 'daily/2025-01.txt' as (k, n:long);
r = foreach one generate 9223372036854775807L + n, (int)(n * 1073741825L), (long)1e19, n / 0, n / 0.0, (int)'12abc', (int)' 7', (double)'1e3', (boolean)'TRUE';
dump r;

-- case: sprintf_flags
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
r = FOREACH B GENERATE SPRINTF('%s=%+06d|%,010.1f|%3$(.0f|%S|%.1s|%b|%1$5s%%|%o', k, n, -v * 100.5, k, k, true, -n);
DUMP r;

-- case: default_time_zone
SET pig.datetime.default.tz '+05:30';
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH staff GENERATE ToDate(hired), GetHour(ToDate(id * 3600000L)), ToUnixTime(ToDate(hired, 'yyyy-MM-dd'));
DUMP r;

-- case: python_2_arithmetic
REGISTER 'python2.py' USING jython AS old;
nums = load 'numbers.tsv' as (a:int, b:int);
ok = FILTER nums BY b != 0 AND a < 1000;
r = FOREACH ok GENERATE old.ratio(a, b), old.nearest(a / 2.0), old.first_digit(a);
DUMP r;

-- case: limit_then_more ordered
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
top = LIMIT (ORDER staff BY pay DESC, id) 4;
young = FILTER top BY age < 50;
r = FOREACH (GROUP young BY team) GENERATE group, COUNT(young);
o = ORDER r BY group;
DUMP o;

-- case: group_by_boolean_and_float
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
x = FOREACH orders GENERATE (quantity > 2 ? true : false) AS many, price;
r = FOREACH (GROUP x BY (many, price)) GENERATE FLATTEN(group), COUNT_STAR(x);
DUMP r;

-- case: split_and_union
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
SPLIT staff INTO paid IF pay IS NOT NULL, unpaid IF (pay IS NULL);
filled = FOREACH unpaid GENERATE id, name, 0.0 AS pay;
kept = FOREACH paid GENERATE id, name, pay;
everyone = UNION kept, filled;
total = FOREACH (GROUP everyone ALL) GENERATE COUNT(everyone), AVG(everyone.pay), MIN(everyone.pay);
DUMP total;

-- case: stream_groups
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY k;
flat = FOREACH g GENERATE FLATTEN(A.k);
s = STREAM flat THROUGH `uniq -c` AS (line:chararray);
r = FOREACH s GENERATE TRIM(line);
DUMP r;
