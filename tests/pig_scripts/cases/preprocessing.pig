-- case: default_and_declare
%default file 'staff.tsv'
%default least 30
%declare least 40
%declare WHO 'name'
%default where 'age > $least'
staff = LOAD '$file' AS (id:int, name:chararray, age:int);
old = FILTER staff BY $where;
r = FOREACH old GENERATE $WHO, $0, '${least}s', 'costs \$least';
DUMP r;

-- case: declared_from_command
%declare city `echo Oslo`
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
r = FILTER teams BY city == '$city';
DUMP r;

-- case: undefined_parameter
a = LOAD '$nowhere';
DUMP a;

-- case: parameter_in_comment
-- run with -param input=$input
a = LOAD 'daily'; /* or $other */
DUMP a;

-- case: macro
DEFINE per_key(rel, key, column) RETURNS result {
    g = GROUP $rel BY $key;
    $result = FOREACH g GENERATE group, MAX($rel.$column) AS most;
};
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
g = per_key(staff, team, pay);
h = per_key(staff, 'boss', 'age');
DESCRIBE g;
u = UNION g, (FOREACH h GENERATE (chararray)group, (double)most);
DUMP u;

-- case: imported_macros ordered
IMPORT 'library.macro';
raw = LOAD 'orders.csv' USING PigStorage(',') AS (id:int, customer:chararray, item:chararray, quantity:int, price:float, placed:chararray);
orders = FILTER raw BY id IS NOT NULL;
counts = count_by(orders, item);
best = top_n(counts, n, 2);
DESCRIBE best;
DUMP best;

-- case: macro_with_two_results
DEFINE halves(rel, limit_age) RETURNS young, old {
    $young = FILTER $rel BY age < $limit_age;
    $old = FILTER $rel BY age >= $limit_age;
};
DEFINE save(rel, folder) RETURNS void {
    ids = FOREACH $rel GENERATE id;
    STORE ids INTO 'out/$folder';
};
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
a, b = halves(staff, 30);
save(a, 'young');
save(b, 'old');

-- case: macro_calling_macro
IMPORT 'library.macro';
DEFINE commonest(rel, key) RETURNS winner {
    c = count_by($rel, $key);
    $winner = top_n(c, n, 1);
};
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
c = commonest(A, tag);
DUMP c;

-- case: macro_with_join
DEFINE with_team(people) RETURNS joined {
    teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray);
    j = JOIN $people BY team, teams BY code;
    $joined = FOREACH j GENERATE $people::name, teams::title;
};
staff = LOAD 'staff.tsv' AS (id:int, name:chararray, age:int, team:chararray, pay:double, hired:chararray, boss:int);
r = with_team(staff);
DESCRIBE r;
DUMP r;

-- case: run_script
run -param city=Oslo load_teams.pig
r = FOREACH chosen GENERATE code;
DUMP r;

-- case: settings_and_file_commands
SET default_parallel 4;
set job.name 'nightly report';
SET pig.exec.mapPartAgg true
rmf out/teams
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
STORE teams INTO 'out/teams';
exec
fs -mkdir -p out/old;
mv out/teams out/old/teams
cp out/old/teams out/teams
rmf out/teams;
oslo = FILTER teams BY city == 'Oslo';
STORE oslo INTO 'out/teams';

-- case: output_exists
teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title:chararray, city:chararray, floor:int);
STORE teams INTO 'daily';

-- case: dollar_in_a_pattern
a = LOAD 'daily/2025-01.txt';
r = FOREACH a GENERATE REPLACE('US$5', '\\\$', ''), REPLACE('US$5', '[$]', '_'), REPLACE('a b', 'b$', 'c');
DUMP r;

-- case: dollar_with_four_backslashes
a = LOAD 'daily/2025-01.txt';
r = FOREACH a GENERATE REPLACE('US$5', '\\\\$', '');
DUMP r;

-- case: macro_with_nested_block_and_scalar
%default bonus 2
DEFINE shares(rel, key) RETURNS out {
    all_rows = GROUP $rel ALL;
    total = FOREACH all_rows GENERATE COUNT_STAR($rel) AS n;
    g = GROUP $rel BY $key;
    $out = FOREACH g {
        d = DISTINCT $rel;
        GENERATE group, COUNT_STAR(d) * $bonus / (double)total.n;
    };
};
A = LOAD 'pairs.tsv' AS (k:chararray, n:int, tag:chararray);
x = shares(A, 'k');
y = shares(A, '$2');
u = UNION x, y;
DUMP u;
