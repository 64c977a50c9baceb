CREATE TABLE bk (id INT, name STRING) CLUSTERED BY (id) SORTED BY (name DESC) INTO 4 BUCKETS ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';

INSERT INTO bk SELECT id, name FROM emp;

SELECT id, substring_index(INPUT__FILE__NAME, '/', -1) FROM bk;
--> 10	000000_0
--> 7	000000_0
--> 6	000000_0
--> 2	000000_0
--> 3	000002_0
--> 9	000001_0
--> 8	000001_0
--> 4	000001_0
--> 1	000001_0
--> 5	000003_0

SELECT count(*) FROM emp TABLESAMPLE(BUCKET 1 OUT OF 2 ON id);
--> 5

SELECT murmur_hash(1), murmur_hash('Ada'), murmur_hash(1L), hash('Ada', 1), abs(hash(name)) % 10 FROM emp WHERE id = 5;
--> 1321152925	752903823	-913662660	2035523	7

SELECT id, from_unixtime(unix_timestamp(placed), 'yyyy-MM-dd HH:mm'), date_format(placed, 'u'), date_format(placed, 'EEEE MMM d yy'), date_format(placed, 'YYYY-ww'), trunc(placed, 'MM'), trunc(placed, 'Q'), pmod(datediff(placed, '1900-01-08'), 7) FROM orders WHERE id > 1009;
--> 1010	2024-02-29 21:05	2024	Thursday Feb 29 24	2024-09	2024-02-01	2024-01-01	3
--> 1011	2024-03-01 06:00	2024	Friday Mar 1 24	2024-09	2024-03-01	2024-01-01	4
--> 1012	2024-12-30 16:20	2024	Monday Dec 30 24	2025-01	2024-12-01	2024-10-01	0

SELECT customer, sum(amount), sum(sum(amount)) OVER (), round(100 * sum(amount) / sum(sum(amount)) OVER (), 2), rank() OVER (ORDER BY sum(amount) DESC) FROM orders GROUP BY customer;
--> dee	1120.0	1972.25	56.79	1
--> ann	410.5	1972.25	20.81	2
--> cy	315.25	1972.25	15.98	3
--> bob	66.5	1972.25	3.37	4
--> NULL	60.0	1972.25	3.04	5

SELECT customer, status, sum(qty) s, grouping(customer) + grouping(status) AS lvl, rank() OVER (PARTITION BY grouping(customer) + grouping(status), CASE WHEN grouping(status) = 0 THEN customer END ORDER BY sum(qty) DESC) r FROM orders GROUP BY ROLLUP(customer, status) ORDER BY lvl DESC, CASE WHEN lvl = 0 THEN customer END, r, status, s;
--> NULL	NULL	40	2	1
--> ann	NULL	14	1	1
--> cy	NULL	11	1	2
--> dee	NULL	10	1	3
--> bob	NULL	3	1	4
--> NULL	NULL	2	1	5
--> ann	shipped	8	0	1
--> ann	open	4	0	2
--> ann	returned	2	0	3
--> bob	open	1	0	1
--> bob	returned	1	0	1
--> bob	shipped	1	0	1
--> cy	shipped	10	0	1
--> cy	NULL	1	0	2
--> dee	shipped	7	0	1
--> dee	open	3	0	2
--> NULL	shipped	2	0	1

SELECT customer, count(DISTINCT status) OVER (PARTITION BY customer), collect_set(status) OVER (PARTITION BY customer ORDER BY id), last_value(amount, true) OVER (PARTITION BY customer ORDER BY id) FROM orders;
--> NULL	1	["shipped"]	60.0
--> ann	3	["shipped"]	120.5
--> ann	3	["shipped","returned"]	80.0
--> ann	3	["shipped","returned","open"]	80.0
--> ann	3	["shipped","returned","open"]	210.0
--> bob	3	["shipped"]	15.25
--> bob	3	["shipped","open"]	42.75
--> bob	3	["shipped","open","returned"]	8.5
--> cy	1	["shipped"]	300.0
--> cy	1	["shipped"]	15.25
--> dee	2	["shipped"]	999.5
--> dee	2	["shipped","open"]	120.5

SELECT id, sum(qty) OVER (PARTITION BY customer ORDER BY unix_timestamp(placed) RANGE BETWEEN 2592000 PRECEDING AND CURRENT ROW), avg(amount) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING), row_number() OVER (DISTRIBUTE BY customer SORT BY id DESC) FROM orders;
--> 1009	2	507.375	1
--> 1010	5	358.25	1
--> 1006	4	140.91666666666666	2
--> 1003	5	67.875	3
--> 1001	3	NULL	4
--> 1011	1	95.08333333333333	1
--> 1005	1	131.75	2
--> 1002	1	120.5	3
--> 1008	1	521.125	1
--> 1004	10	71.91666666666667	2
--> 1012	3	92.83333333333333	1
--> 1007	7	171.375	2

SELECT id, sum(isnew) OVER (PARTITION BY customer ORDER BY placed) FROM (SELECT *, CASE WHEN unix_timestamp(placed) - lag(unix_timestamp(placed)) OVER (PARTITION BY customer ORDER BY placed) > 30*86400 THEN 1 ELSE 0 END isnew FROM orders) t;
--> 1009	0
--> 1001	0
--> 1003	0
--> 1006	1
--> 1010	2
--> 1002	0
--> 1005	1
--> 1011	2
--> 1004	0
--> 1008	1
--> 1007	0
--> 1012	1

SELECT e.name FROM emp e WHERE e.salary > (SELECT avg(salary) * 1.05 FROM emp x WHERE x.dept_id = e.dept_id) OR EXISTS (SELECT * FROM orders o WHERE o.seller = e.id AND o.qty > 6);
--> Ada
--> Chen
--> Dalia
--> Ivo

SELECT d.id, (SELECT count(*) FROM emp e WHERE e.dept_id = d.id) FROM dept d;
--> 10	3
--> 20	3
--> 30	2
--> 40	0

SELECT count(DISTINCT customer, status), count(DISTINCT CASE WHEN qty > 2 THEN customer END), sum(DISTINCT qty), avg(DISTINCT qty), sum(if(status = 'open', 1, 0)) / count(1), max(struct(placed, id)).col2, min(named_struct('a', qty, 'b', id)) FROM orders;
--> 9	3	32	4.571428571428571	0.25	1012	{"a":1,"b":1002}

SELECT date_add('2023-01-30', pe.i) FROM (SELECT 1) t LATERAL VIEW posexplode(split(space(datediff('2023-02-02', '2023-01-30')), ' ')) pe AS i, x;
--> 2023-01-30
--> 2023-01-31
--> 2023-02-01
--> 2023-02-02

SELECT split('a|b|c', '|'), split('a.b', '.'), split('abc', ''), split('a|b', '\\|')[1], split('a;b', '\;'), split('a;b', '\073'), regexp_replace('a\tb', '\t|\n', ' '), regexp_replace('[1,2]', '\\[|\\]', ''), regexp_extract('x=1&y=2', '(?<=y=)\\d+', 0), regexp_replace('中文ab', '[\\u4e00-\\u9fa5]', '*'), 'a_b' LIKE 'a\_b', 'a%' LIKE '%\\%';
--> ["a","|","b","|","c",""]	["","","",""]	["a","b","c",""]	b	["a","b"]	["a","b"]	a b	1,2	2	**ab	true	true

SELECT id, salary * 1.1, salary / 12, salary + bonus, round(salary / 3, 1), cast(salary AS STRING), concat(salary, ''), nvl(salary, 0), coalesce(bonus, salary, 0), nvl(salary, 'n/a'), if(id > 7, id, 'x'), format_number(salary, 1) FROM emp WHERE id IN (2, 8);
--> 2	7040.550	533.375000	NULL	2133.5	6400.50	6400.50	6400.50	6400.5	6400.50	x	6,400.5
--> 8	NULL	NULL	NULL	NULL	NULL	NULL	0.00	0.0	n/a	8	NULL

CREATE TABLE pp (id INT, amt DECIMAL(8,2), tags ARRAY<STRING>, m MAP<STRING,INT>, s STRUCT<a:INT,b:DATE>, ts TIMESTAMP, c CHAR(4), f FLOAT) PARTITIONED BY (dt DATE, k STRING) STORED AS PARQUET TBLPROPERTIES ('parquet.compression'='SNAPPY');

INSERT OVERWRITE TABLE pp PARTITION (dt, k) SELECT id, amount, array(status, NULL), map('q', qty), named_struct('a', qty, 'b', to_date(placed)), placed, customer, amount / 7, to_date(placed), concat('../', status) FROM orders WHERE id < 1004;

SELECT * FROM pp;
--> 1001	120.50	["shipped",null]	{"q":3}	{"a":3,"b":"2023-01-05"}	2023-01-05 09:15:00	ann 	17.214285	2023-01-05	../shipped
--> 1002	15.25	["shipped",null]	{"q":1}	{"a":1,"b":"2023-01-05"}	2023-01-05 23:59:59.5	bob 	2.1785715	2023-01-05	../shipped
--> 1003	80.00	["returned",null]	{"q":2}	{"a":2,"b":"2023-01-17"}	2023-01-17 12:00:00	ann 	11.428572	2023-01-17	../returned

SHOW PARTITIONS pp;
--> dt=2023-01-05/k=..%2Fshipped
--> dt=2023-01-17/k=..%2Freturned

SELECT max(dt), count(*) FROM pp WHERE dt = (SELECT max(dt) FROM pp);
--> 2023-01-17	1

ALTER TABLE pp PARTITION (dt='2023-01-17', k='../returned') RENAME TO PARTITION (dt='2023-01-18', k='r');

SHOW PARTITIONS pp;
--> dt=2023-01-05/k=..%2Fshipped
--> dt=2023-01-18/k=r
