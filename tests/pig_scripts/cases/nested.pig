-- case: count_distinct
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
g = GROUP orders BY item;
r = FOREACH g {
    buyers = DISTINCT orders.customer;
    GENERATE group, COUNT(buyers) AS buyers, SUM(orders.quantity);
};
DESCRIBE r;
DUMP r;

-- case: top_per_group
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
g = GROUP staff BY team;
r = FOREACH g {
    sorted = ORDER staff BY pay DESC, id;
    best = LIMIT sorted 2;
    GENERATE group, FLATTEN(best.(name, pay));
}
DESCRIBE r;
DUMP r;

-- case: ordered_bag ordered
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = FOREACH (GROUP staff ALL) {
    sorted = ORDER staff BY team DESC, age, id;
    GENERATE sorted.id, BagToString(sorted.name, ' ');
};
DUMP r;

-- case: conditional_counts
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
g = GROUP staff BY team;
r = FOREACH g {
    old = FILTER staff BY age >= 30;
    rich = FILTER staff BY pay > 5000 AND name != 'Gwen';
    GENERATE group, COUNT(old), SUM(rich.pay), (double)COUNT(old) / COUNT(staff) AS share;
};
DUMP r;

-- case: assignments
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
r = FOREACH orders {
    total = quantity * price;
    tax = total * 0.25;
    label = CONCAT(customer, '-', item);
    GENERATE label, total, total + tax AS gross;
};
DESCRIBE r;
DUMP r;

-- case: projection_then_distinct
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY k;
r = FOREACH g {
    tags = A.tag;
    different = DISTINCT tags;
    pairs = A.(n, tag);
    GENERATE group, different, pairs;
};
DESCRIBE r;
DUMP r;

-- case: foreach
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
g = GROUP orders BY customer;
r = FOREACH g {
    totals = FOREACH orders GENERATE quantity * price AS total, UPPER(item);
    GENERATE group, SUM(totals.total), totals;
};
DESCRIBE r;
DUMP r;

-- case: foreach_with_flatten
films = LOAD 'films.psv' USING PigStorage('|') AS (id:int, title:chararray, genres:chararray);
r = FOREACH (GROUP films ALL) {
    genres = FOREACH films GENERATE FLATTEN(TOKENIZE(genres, ';')) AS genre;
    kinds = DISTINCT genres;
    GENERATE kinds, COUNT(genres);
};
DUMP r;

-- case: cross
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
B = LOAD 'others.tsv' AS (k:chararray, n:int, v:double);
g = COGROUP A BY k, B BY k;
r = FOREACH g {
    both = CROSS A, B;
    GENERATE group, FLATTEN(both);
};
DESCRIBE r;
DUMP r;

-- case: on_loaded_bags
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
known = filter players by roles is not null;
r = foreach known {
    outfield = filter roles by role != 'keeper';
    once = distinct outfield;
    generate name, once, COUNT(outfield);
};
dump r;

-- case: on_null_bags
players = load 'players.tsv' as (name:chararray, club:chararray, roles:bag{t:(role:chararray)}, stats:map[], body:tuple(height:int, weight:double));
r = foreach players {
    wings = filter roles by role == 'wing';
    generate name, wings, COUNT(wings);
};
dump r;

-- case: order_without_schema
a = load 'pairs.tsv';
g = group a by $0;
r = foreach g { o = order a by $1 desc, $2; first = limit o 1; generate flatten(first); };
dump r;

-- case: reassigned_name
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY k;
r = FOREACH g {
    A = FILTER A BY n IS NOT NULL;
    A = DISTINCT A;
    n = COUNT_STAR(A);
    GENERATE group, n, (n > 1 ? 'many' : 'few') AS size;
};
DESCRIBE r;
DUMP r;

-- case: describe_inner_alias
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
g = GROUP A BY k;
r = FOREACH g { d = DISTINCT A.tag; GENERATE group, d; };
DESCRIBE r::d;

-- case: sessions
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
timed = FOREACH orders GENERATE customer, ToDate(placed, 'yyyy-MM-dd HH:mm:ss') AS at;
r = FOREACH (GROUP timed BY customer) {
    first = MIN(timed.at);
    last = MAX(timed.at);
    GENERATE group, first, DaysBetween(last, first) AS days;
};
DUMP r;
