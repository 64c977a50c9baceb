SELECT name, salary FROM emp ORDER BY salary, name;
--> Jo Ann	3000.00
--> Émile	3900.75
--> Gus	4800.10
--> Farah	5100.00
--> Ivo	5600.99
--> Bruno	6400.50
--> Chen	7200.00
--> Dalia	7200.00
--> Ada	9100.00
--> Hana	NULL

SELECT name, salary FROM emp ORDER BY salary DESC, name DESC;
--> Hana	NULL
--> Ada	9100.00
--> Dalia	7200.00
--> Chen	7200.00
--> Bruno	6400.50
--> Ivo	5600.99
--> Farah	5100.00
--> Gus	4800.10
--> Émile	3900.75
--> Jo Ann	3000.00

SELECT name FROM emp ORDER BY bonus DESC NULLS LAST, id;
--> Ada
--> Ivo
--> Chen
--> Farah
--> Gus
--> Dalia
--> Jo Ann
--> Bruno
--> Émile
--> Hana

SELECT name FROM emp ORDER BY dept_id ASC NULLS FIRST, hired DESC, id LIMIT 4;
--> Farah
--> Gus
--> Bruno
--> Ada

SELECT id, salary * 12 AS yearly FROM emp WHERE salary IS NOT NULL ORDER BY yearly DESC, 1 LIMIT 2, 3;
--> 4	86400.00
--> 2	76806.00
--> 9	67211.88

SELECT id FROM emp ORDER BY length(name), -id LIMIT 3 OFFSET 1;
--> 7
--> 1
--> 8

SELECT -id AS id FROM emp e ORDER BY id LIMIT 2;
--> -10
--> -9

SELECT e.name AS who FROM emp e ORDER BY e.name DESC LIMIT 2;
--> Émile
--> Jo Ann

SELECT id FROM emp LIMIT 0;
--.

SELECT * FROM dept LIMIT 2;
--> 10	Engineering	Oslo
--> 20	Sales	Lima

FROM emp SELECT name, id WHERE id > 8;
--> Ivo	9
--> Jo Ann	10

SELECT customer, id FROM orders DISTRIBUTE BY customer SORT BY customer, id DESC;
--> ann	1010
--> ann	1006
--> ann	1003
--> ann	1001
--> bob	1011
--> bob	1005
--> bob	1002
--> cy	1008
--> cy	1004
--> dee	1012
--> dee	1007
--> NULL	1009

SELECT status FROM orders CLUSTER BY status;
--> NULL
--> open
--> open
--> open
--> returned
--> returned
--> shipped
--> shipped
--> shipped
--> shipped
--> shipped
--> shipped

SELECT id FROM orders SORT BY id DESC LIMIT 2;
--> 1012
--> 1011

SET hive.default.nulls.last=false;

SELECT id FROM emp ORDER BY bonus, id;
--> 2
--> 5
--> 8
--> 10
--> 4
--> 7
--> 6
--> 3
--> 9
--> 1

SELECT id, rank() OVER (ORDER BY salary DESC) FROM emp;
--> 1	1
--> 3	2
--> 4	2
--> 2	4
--> 9	5
--> 6	6
--> 7	7
--> 5	8
--> 10	9
--> 8	10

SET hive.default.nulls.last=true;

SELECT id, row_number() OVER (ORDER BY salary DESC, id), rank() OVER (ORDER BY salary DESC), dense_rank() OVER (ORDER BY salary DESC), percent_rank() OVER (ORDER BY salary DESC), cume_dist() OVER (ORDER BY salary DESC), ntile(3) OVER (ORDER BY id) FROM emp;
--> 1	2	2	2	0.1111111111111111	0.2	1
--> 2	5	5	4	0.4444444444444444	0.5	1
--> 3	3	3	3	0.2222222222222222	0.4	1
--> 4	4	3	3	0.2222222222222222	0.4	1
--> 5	9	9	8	0.8888888888888888	0.9	2
--> 6	7	7	6	0.6666666666666666	0.7	2
--> 7	8	8	7	0.7777777777777778	0.8	2
--> 8	1	1	1	0.0	0.1	3
--> 9	6	6	5	0.5555555555555556	0.6	3
--> 10	10	10	9	1.0	1.0	3

SELECT name FROM (SELECT name, row_number() OVER (PARTITION BY dept_id ORDER BY hired) AS rn FROM emp) t WHERE rn = 1;
--> Farah
--> Ada
--> Chen
--> Émile
--> Jo Ann

SELECT id, sum(amount) OVER (PARTITION BY customer ORDER BY placed), sum(amount) OVER (PARTITION BY customer), count(*) OVER () FROM orders;
--> 1009	60.0	60.0	12
--> 1001	120.5	410.5	12
--> 1003	200.5	410.5	12
--> 1006	200.5	410.5	12
--> 1010	410.5	410.5	12
--> 1002	15.25	66.5	12
--> 1005	58.0	66.5	12
--> 1011	66.5	66.5	12
--> 1004	300.0	315.25	12
--> 1008	315.25	315.25	12
--> 1007	999.5	1120.0	12
--> 1012	1120.0	1120.0	12

SELECT id, avg(qty) OVER (ORDER BY id ROWS BETWEEN 2 PRECEDING AND CURRENT ROW), max(qty) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), sum(qty) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), min(qty) OVER (ORDER BY id ROWS 1 PRECEDING) FROM orders;
--> 1001	3.0	3	40	3
--> 1002	2.0	3	37	1
--> 1003	2.0	10	36	1
--> 1004	4.333333333333333	10	34	2
--> 1005	4.333333333333333	10	24	1
--> 1006	5.0	7	23	1
--> 1007	4.0	7	19	4
--> 1008	4.0	7	12	1
--> 1009	3.3333333333333335	5	11	1
--> 1010	2.6666666666666665	5	9	2
--> 1011	2.6666666666666665	5	4	1
--> 1012	3.0	3	3	1

SELECT id, sum(qty) OVER (ORDER BY qty), count(*) OVER (ORDER BY qty RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM orders;
--> 1002	4	6
--> 1005	4	6
--> 1008	4	6
--> 1011	4	6
--> 1003	8	8
--> 1009	8	8
--> 1001	14	5
--> 1012	14	5
--> 1006	18	4
--> 1010	23	2
--> 1007	30	1
--> 1004	40	1

SELECT id, count(*) OVER (ORDER BY salary RANGE BETWEEN 1000 PRECEDING AND CURRENT ROW), count(*) OVER (ORDER BY hired RANGE BETWEEN 400 PRECEDING AND CURRENT ROW) FROM emp;
--> 1	1	1
--> 3	3	2
--> 2	2	1
--> 10	1	2
--> 4	3	1
--> 6	2	1
--> 5	2	2
--> 7	2	1
--> 8	1	1
--> 9	3	1

SELECT id, count(*) OVER (ORDER BY placed RANGE BETWEEN 86400 PRECEDING AND CURRENT ROW) FROM orders;
--> 1001	1
--> 1002	2
--> 1003	1
--> 1004	1
--> 1005	1
--> 1006	1
--> 1007	2
--> 1008	2
--> 1009	1
--> 1010	1
--> 1011	2
--> 1012	1

SELECT id, lag(amount) OVER w, lead(amount, 1, 0) OVER w, lag(status, 2, 'none') OVER w, datediff(placed, lag(placed) OVER w) FROM orders WINDOW w AS (PARTITION BY customer ORDER BY placed);
--> 1009	NULL	0.0	none	NULL
--> 1001	NULL	80.0	none	NULL
--> 1003	120.5	NULL	none	12
--> 1006	80.0	210.0	shipped	42
--> 1010	NULL	0.0	returned	366
--> 1002	NULL	42.75	none	NULL
--> 1005	15.25	8.5	none	40
--> 1011	42.75	0.0	shipped	381
--> 1004	NULL	15.25	none	NULL
--> 1008	300.0	0.0	none	30
--> 1007	NULL	120.5	none	NULL
--> 1012	999.5	0.0	none	668

SELECT id, first_value(bonus) OVER (PARTITION BY dept_id ORDER BY id), last_value(bonus) OVER (PARTITION BY dept_id ORDER BY id), last_value(bonus, true) OVER (ORDER BY id), last_value(name) OVER (PARTITION BY dept_id ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM emp;
--> 6	250.25	250.25	250.25	Farah
--> 7	1200.5	75.0	75.0	Gus
--> 2	1200.5	NULL	1200.5	Gus
--> 1	1200.5	1200.5	1200.5	Gus
--> 9	300.0	410.0	410.0	Ivo
--> 4	300.0	0.0	0.0	Ivo
--> 3	300.0	300.0	300.0	Ivo
--> 8	NULL	NULL	75.0	Hana
--> 5	NULL	NULL	0.0	Hana
--> 10	-20.0	-20.0	-20.0	Jo Ann

SELECT id, last_value(bonus) IGNORE NULLS OVER (ORDER BY id) FROM emp;
--> 1	1200.5
--> 2	1200.5
--> 3	300.0
--> 4	0.0
--> 5	0.0
--> 6	250.25
--> 7	75.0
--> 8	75.0
--> 9	410.0
--> 10	-20.0

SELECT customer, sum(qty), rank() OVER (ORDER BY sum(qty) DESC), round(100 * sum(qty) / sum(sum(qty)) OVER (), 1) FROM orders GROUP BY customer;
--> ann	14	1	35.0
--> cy	11	2	27.5
--> dee	10	3	25.0
--> bob	3	4	7.5
--> NULL	2	5	5.0

SELECT id, salary - avg(salary) OVER (PARTITION BY dept_id), sum(salary) OVER (PARTITION BY dept_id) FROM emp;
--> 6	0.000000	5100.00
--> 1	2333.133333	20300.60
--> 2	-366.366667	20300.60
--> 7	-1966.766667	20300.60
--> 3	533.003333	20000.99
--> 4	533.003333	20000.99
--> 9	-1066.006667	20000.99
--> 5	0.000000	3900.75
--> 8	NULL	3900.75
--> 10	0.000000	3000.00

SELECT id, count(DISTINCT status) OVER (PARTITION BY customer), collect_list(qty) OVER (PARTITION BY customer ORDER BY id), round(stddev(qty) OVER (PARTITION BY customer), 6) FROM orders;
--> 1009	1	[2]	0.0
--> 1001	3	[3]	1.118034
--> 1003	3	[3,2]	1.118034
--> 1006	3	[3,2,4]	1.118034
--> 1010	3	[3,2,4,5]	1.118034
--> 1002	3	[1]	0.0
--> 1005	3	[1,1]	0.0
--> 1011	3	[1,1,1]	0.0
--> 1004	1	[10]	4.5
--> 1008	1	[10,1]	4.5
--> 1007	2	[7]	2.0
--> 1012	2	[7,3]	2.0

SELECT id, row_number() OVER (DISTRIBUTE BY customer SORT BY id DESC) FROM orders;
--> 1009	1
--> 1010	1
--> 1006	2
--> 1003	3
--> 1001	4
--> 1011	1
--> 1005	2
--> 1002	3
--> 1008	1
--> 1004	2
--> 1012	1
--> 1007	2

SELECT id, sum(qty) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM orders WINDOW w AS (PARTITION BY status ORDER BY id);
--> 1008	1
--> 1005	1
--> 1006	5
--> 1012	7
--> 1003	2
--> 1011	3
--> 1001	3
--> 1002	4
--> 1004	11
--> 1007	17
--> 1009	9
--> 1010	7

SELECT id, rank() OVER (PARTITION BY customer), count(*) OVER (PARTITION BY customer) FROM orders WHERE id < 1004;
--> 1001	1	2
--> 1003	1	2
--> 1002	1	1

SELECT id FROM orders QUALIFY row_number() OVER (PARTITION BY customer ORDER BY placed DESC) = 1;
--> 1009
--> 1010
--> 1011
--> 1008
--> 1012

SELECT DISTINCT customer, max(qty) OVER (PARTITION BY customer) FROM orders;
--> ann	5
--> bob	1
--> cy	10
--> dee	7
--> NULL	2

SELECT customer, session, count(*) FROM (
  SELECT customer, sum(fresh) OVER (PARTITION BY customer ORDER BY placed) AS session FROM (
    SELECT *, if(unix_timestamp(placed) - lag(unix_timestamp(placed)) OVER (PARTITION BY customer ORDER BY placed) < 30 * 86400, 0, 1) AS fresh
    FROM orders) a) b
GROUP BY customer, session;
--> ann	1	2
--> ann	2	1
--> ann	3	1
--> bob	1	1
--> bob	2	1
--> bob	3	1
--> cy	1	1
--> cy	2	1
--> dee	1	1
--> dee	2	1
--> NULL	1	1

SELECT id FROM emp WHERE rank() OVER (ORDER BY id) = 1;
--! FAILED: SemanticException [Error 10002]: Line 1:47 Invalid column reference 'id': (possible column names are: id, name

SELECT TRANSFORM(id, name, bonus) USING 'cat' AS (a, b, c) FROM emp WHERE id < 3;
--> 1	Ada	1200.5
--> 2	Bruno	NULL

SELECT TRANSFORM(id, name, dept_id) USING 'cat' FROM emp WHERE id IN (1, 6);
--> 1	Ada	10
--> 6	Farah	\N

SELECT key, value FROM (SELECT TRANSFORM(id) USING 'cat' FROM emp WHERE id = 1) t;
--> 1	NULL

SELECT a + 1, b FROM (SELECT TRANSFORM(id, name) USING 'tr a-z A-Z' AS (a INT, b STRING) FROM dept) t;
--> 11	ENGINEERING
--> 21	SALES
--> 31	SUPPORT
--> 41	LEGAL

SELECT TRANSFORM(id, name) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' USING 'cat' AS x, y ROW FORMAT DELIMITED FIELDS TERMINATED BY 'a' FROM dept;
--> 10,Engineering	NULL
--> 20,S	les
--> 30,Support	NULL
--> 40,Leg	l

SELECT TRANSFORM(name, hobbies, scores, home) USING 'cat' AS a, b, c, d FROM people;
--> ann	["chess","go","tennis"]	{"math":90,"art":72}	{"city":"Oslo","zip":150}
--> bob	[]	{"math":55}	{"city":"Lima","zip":null}
--> cy	["go"]	NULL	NULL
--> dee	NULL	{"art":88,"gym":null,"bio":null}	{"city":"Pune","zip":null}

FROM (FROM orders MAP customer USING 'cat' AS c CLUSTER BY c) m REDUCE c USING 'uniq' AS c;
--> NULL
--> ann
--> bob
--> cy
--> dee

SELECT TRANSFORM(*) USING 'false' AS x FROM dept;
--! FAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.tez.TezTask. Vertex failed, vertexName=Map 

SELECT `name`, Emp.ID FROM default.emp WHERE id = 1;
--> Ada	1

SELECT `_c1` FROM (SELECT 1, 2 + 3) t;
--> 5

SELECT count(DISTINCT INPUT__FILE__NAME) FROM emp;
--> 1

SELECT nope FROM emp;
--! FAILED: SemanticException [Error 10004]: Line 1:7 Invalid table alias or column reference 'nope': (possible column nam

SELECT * FROM nowhere;
--! FAILED: SemanticException [Error 10001]: Line 1:14 Table not found 'nowhere'

SELECT customer, min(d), count(*) FROM (SELECT customer, to_date(placed) d, date_sub(to_date(placed), row_number() OVER (PARTITION BY customer ORDER BY placed)) AS island FROM orders) t GROUP BY customer, island;
--> ann	2023-01-05	1
--> ann	2023-01-17	1
--> ann	2023-02-28	1
--> ann	2024-02-29	1
--> bob	2023-01-05	1
--> bob	2023-02-14	1
--> bob	2024-03-01	1
--> cy	2023-02-01	1
--> cy	2023-03-03	1
--> dee	2023-03-03	1
--> dee	2024-12-30	1
--> NULL	2023-03-20	1

SELECT id, sum(qty) OVER (ORDER BY id ROWS BETWEEN 3 PRECEDING AND 1 PRECEDING), count(amount) OVER (ORDER BY id DESC RANGE BETWEEN 2 PRECEDING AND CURRENT ROW), first_value(amount) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING), min(amount) OVER (PARTITION BY status, customer) FROM orders;
--> 1008	12	3	60.0	15.25
--> 1006	13	2	999.5	NULL
--> 1005	13	2	NULL	42.75
--> 1012	8	1	NULL	120.5
--> 1003	4	3	300.0	80.0
--> 1011	8	2	120.5	8.5
--> 1009	12	3	210.0	60.0
--> 1010	10	3	8.5	120.5
--> 1001	NULL	3	15.25	120.5
--> 1002	3	3	80.0	15.25
--> 1004	6	2	42.75	300.0
--> 1007	15	3	15.25	999.5

SELECT m, total, total - lag(total) OVER (ORDER BY m) FROM (SELECT date_format(placed, 'yyyy-MM') m, sum(amount) total FROM orders GROUP BY date_format(placed, 'yyyy-MM')) t ORDER BY m;
--> 2023-01	215.75	NULL
--> 2023-02	342.75	127.0
--> 2023-03	1074.75	732.0
--> 2024-02	210.0	-864.75
--> 2024-03	8.5	-201.5
--> 2024-12	120.5	112.0

SELECT name FROM emp ORDER BY CASE WHEN dept_id = 20 THEN 0 ELSE 1 END, name DESC;
--> Ivo
--> Dalia
--> Chen
--> Émile
--> Jo Ann
--> Hana
--> Gus
--> Farah
--> Bruno
--> Ada

SELECT status, count(*) FROM orders GROUP BY status ORDER BY sum(qty) DESC LIMIT 2;
--> shipped	6
--> open	3

SELECT * FROM (SELECT id FROM emp ORDER BY id DESC LIMIT 3) t ORDER BY id;
--> 8
--> 9
--> 10

select Name as `Full Name`, ID from EMP where id between 1 and 2 order by `full name` desc;
--> Bruno	2
--> Ada	1

SET hive.support.quoted.identifiers=none;

SELECT `(city)?+.+` FROM dept;
--> 10	Engineering
--> 20	Sales
--> 30	Support
--> 40	Legal

SET hive.support.quoted.identifiers=column;
