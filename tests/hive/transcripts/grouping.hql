SELECT count(*), count(1), count(salary), count(DISTINCT dept_id), sum(salary), avg(salary), min(hired), max(name), sum(id), avg(id), avg(bonus) FROM emp;
--> 10	10	9	4	52302.34	5811.371111	2015-03-01	Émile	55	5.5	316.5357142857143

SELECT typeof(sum(salary)), typeof(avg(salary)), typeof(sum(id)), typeof(avg(id)), typeof(sum(name)), typeof(count(*)), typeof(sum(id) / count(*)) FROM emp;
--> decimal(20,2)	decimal(14,6)	bigint	double	double	bigint	double

SELECT count(*), sum(id), max(name), collect_list(id), avg(salary), stddev(id) FROM emp WHERE id > 99;
--> 0	NULL	NULL	[]	NULL	NULL

SELECT dept_id, count(*) AS n, sum(salary) total, round(avg(salary), 2) FROM emp GROUP BY dept_id ORDER BY dept_id;
--> 10	3	20300.60	6766.87
--> 20	3	20000.99	6667.00
--> 30	2	3900.75	3900.75
--> 50	1	3000.00	3000.00
--> NULL	1	5100.00	5100.00

SELECT dept_id, max(salary) - min(salary) FROM emp GROUP BY dept_id HAVING count(*) > 1 AND max(salary) > 4000;
--> 10	4299.90
--> 20	1599.01

SELECT customer, sum(amount) AS spent FROM orders GROUP BY customer HAVING spent > 300;
--> ann	410.5
--> cy	315.25
--> dee	1120.0

SELECT year(placed), month(placed), count(DISTINCT customer), sum(qty) FROM orders GROUP BY year(placed), month(placed) ORDER BY 1, 2;
--> 2023	1	2	6
--> 2023	2	3	15
--> 2023	3	2	10
--> 2024	2	1	5
--> 2024	3	1	1
--> 2024	12	1	3

SELECT CASE WHEN salary >= 7000 THEN 'high' WHEN salary >= 4000 THEN 'mid' ELSE 'low' END AS band, count(*) FROM emp GROUP BY CASE WHEN salary >= 7000 THEN 'high' WHEN salary >= 4000 THEN 'mid' ELSE 'low' END;
--> high	3
--> low	3
--> mid	4

SELECT customer, sum(if(status = 'shipped', 1, 0)) / count(*), count(CASE WHEN qty > 2 THEN 1 END), 100.0 * sum(qty) / 40 FROM orders GROUP BY customer;
--> ann	0.5	3	35.000000
--> bob	0.3333333333333333	0	7.500000
--> cy	0.5	1	27.500000
--> dee	0.5	2	25.000000
--> NULL	1.0	0	5.000000

SELECT count(DISTINCT customer, status), count(DISTINCT status), sum(DISTINCT qty), avg(DISTINCT qty) FROM orders;
--> 9	3	32	4.571428571428571

SELECT round(variance(qty), 8), round(var_pop(qty), 8), round(var_samp(qty), 8), round(stddev(qty), 8), round(std(qty), 8), round(stddev_pop(qty), 8), round(stddev_samp(qty), 8), round(covar_pop(qty, amount), 6), round(covar_samp(qty, amount), 6), round(corr(qty, amount), 8) FROM orders;
--> 7.22222222	7.22222222	7.87878788	2.68741925	2.68741925	2.68741925	2.80691786	516.055785	567.661364	0.67489928

SELECT dept_id, round(var_samp(id), 6), round(stddev_samp(id), 6), round(variance(salary), 2), round(corr(id, bonus), 6) FROM emp GROUP BY dept_id;
--> 10	10.333333	3.21455	3148635.6	-1.0
--> 20	10.333333	3.21455	568185.11	0.588815
--> 30	4.5	2.12132	0.0	NULL
--> 50	NULL	NULL	0.0	NULL
--> NULL	NULL	NULL	0.0	NULL

SELECT round(regr_slope(amount, qty), 6), round(regr_intercept(amount, qty), 6), round(regr_r2(amount, qty), 6), regr_count(amount, qty), round(regr_avgx(amount, qty), 6), round(regr_sxx(amount, qty), 6) FROM orders;
--> 65.86788	-36.272152	0.455489	11	3.272727	86.181818

SELECT percentile(id, 0.5), percentile(id, array(0.25, 0.75, 1)), percentile(dept_id, 0) FROM emp WHERE id <= 4;
--> 2.5	[1.75,3.25,4.0]	10.0

SELECT percentile(amount, 0.5) FROM orders;
--! FAILED: NoMatchingMethodException No matching method for class org.apache.hadoop.hive.ql.udf.UDAFPercentile with (doub

SELECT percentile_approx(amount, 0.5), percentile_approx(qty, array(0.1, 0.5, 0.9)), percentile_approx(amount, 0.95, 1000) FROM orders;
--> 70.0	[1.0,2.0,6.600000000000001]	614.7749999999995

SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY qty), percentile_disc(0.5) WITHIN GROUP (ORDER BY qty) FROM orders;
--> 2.5	3.0

SELECT customer, collect_list(status), sort_array(collect_set(status)), concat_ws('|', collect_list(cast(id AS STRING))), size(collect_set(qty)) FROM orders GROUP BY customer;
--> ann	["shipped","returned","open","shipped"]	["open","returned","shipped"]	1001|1003|1006|1010	4
--> bob	["shipped","open","returned"]	["open","returned","shipped"]	1002|1005|1011	1
--> cy	["shipped"]	["shipped"]	1004|1008	2
--> dee	["shipped","open"]	["open","shipped"]	1007|1012	2
--> NULL	["shipped"]	["shipped"]	1009	1

SELECT dept_id, collect_list(bonus), collect_set(manager) FROM emp GROUP BY dept_id;
--> 10	[1200.5,75.0]	[1,2]
--> 20	[300.0,0.0,410.0]	[1,3,4]
--> 30	[]	[3,5]
--> 50	[-20.0]	[2]
--> NULL	[250.25]	[1]

SELECT customer, status, sum(qty), GROUPING__ID FROM orders WHERE id < 1006 GROUP BY customer, status WITH ROLLUP;
--> ann	returned	2	0
--> ann	shipped	3	0
--> ann	NULL	5	1
--> bob	open	1	0
--> bob	shipped	1	0
--> bob	NULL	2	1
--> cy	shipped	10	0
--> cy	NULL	10	1
--> NULL	NULL	17	3

SELECT customer, status, count(*), grouping(customer), grouping(status), grouping(customer, status) FROM orders WHERE id > 1007 GROUP BY CUBE (customer, status);
--> ann	shipped	1	0	0	0
--> ann	NULL	1	0	1	1
--> bob	returned	1	0	0	0
--> bob	NULL	1	0	1	1
--> cy	NULL	1	0	0	0
--> cy	NULL	1	0	1	1
--> dee	open	1	0	0	0
--> dee	NULL	1	0	1	1
--> NULL	open	1	1	0	2
--> NULL	returned	1	1	0	2
--> NULL	shipped	1	0	0	0
--> NULL	shipped	2	1	0	2
--> NULL	NULL	1	0	1	1
--> NULL	NULL	1	1	0	2
--> NULL	NULL	5	1	1	3

SELECT customer, status, max(amount), grouping__id FROM orders GROUP BY customer, status GROUPING SETS (customer, (status), ());
--> ann	NULL	210.0	1
--> bob	NULL	42.75	1
--> cy	NULL	300.0	1
--> dee	NULL	999.5	1
--> NULL	open	120.5	2
--> NULL	returned	80.0	2
--> NULL	shipped	999.5	2
--> NULL	NULL	60.0	1
--> NULL	NULL	15.25	2
--> NULL	NULL	999.5	3

SELECT nvl(status, 'all'), year(placed), count(*) FROM orders WHERE status IS NOT NULL GROUP BY status, year(placed) GROUPING SETS ((status, year(placed)), (year(placed)));
--> open	2023	2
--> open	2024	1
--> returned	2023	1
--> returned	2024	1
--> shipped	2023	5
--> shipped	2024	1
--> all	2023	8
--> all	2024	3

SELECT dept_id, sum(dept_id), count(*) FROM emp GROUP BY ROLLUP (dept_id) HAVING count(*) > 1;
--> 10	30	3
--> 20	60	3
--> 30	60	2
--> NULL	200	10

SELECT dept_id, manager, count(*) FROM emp WHERE id < 4 GROUP BY dept_id, manager WITH CUBE;
--> 10	1	1
--> 10	NULL	1
--> 10	NULL	2
--> 20	1	1
--> 20	NULL	1
--> NULL	1	2
--> NULL	NULL	1
--> NULL	NULL	3

SELECT DISTINCT dept_id FROM emp ORDER BY dept_id DESC;
--> NULL
--> 50
--> 30
--> 20
--> 10

SELECT DISTINCT customer, status = 'open' FROM orders;
--> ann	false
--> ann	true
--> bob	false
--> bob	true
--> cy	false
--> cy	NULL
--> dee	false
--> dee	true
--> NULL	false

SELECT DISTINCT count(*) FROM emp GROUP BY dept_id;
--> 1
--> 2
--> 3

SELECT e.dept_id + 1, upper(min(name)) FROM emp e GROUP BY dept_id ORDER BY count(*) DESC, min(id);
--> 11	ADA
--> 21	CHEN
--> 31	HANA
--> NULL	FARAH
--> 51	JO ANN

SELECT sum(cast(qty AS STRING)), avg(cast(qty AS STRING)), max(placed), min(qty > 1) FROM orders;
--> 40.0	3.3333333333333335	2024-12-30 16:20:00	false

SELECT 'all', count(*) FROM emp GROUP BY 1;
--> all	10

SET hive.groupby.position.alias=true;

SELECT dept_id, count(*) FROM emp GROUP BY 1;
--> 10	3
--> 20	3
--> 30	2
--> 50	1
--> NULL	1

SET hive.groupby.position.alias=false;

SELECT name, count(*) FROM emp GROUP BY dept_id;
--! FAILED: SemanticException [Error 10025]: Line 1:7 Expression not in GROUP BY key 'name'

SELECT id FROM emp WHERE count(*) > 1;
--! FAILED: SemanticException [Error 10128]: Line 1:25 Not yet supported place for UDAF 'count'

SELECT max(count(*)) FROM emp;
--! FAILED: SemanticException [Error 10128]: Line 1:11 Not yet supported place for UDAF 'count'

SELECT count(*) FROM emp HAVING count(*) > 3;
--> 10

SELECT percentile_disc(0.3) WITHIN GROUP (ORDER BY id), percentile_disc(0.5) WITHIN GROUP (ORDER BY id), percentile_disc(0.95) WITHIN GROUP (ORDER BY id), percentile_cont(0.3) WITHIN GROUP (ORDER BY bonus) FROM emp;
--> 4.0	6.0	10.0	59.999999999999986

SELECT customer, max(CASE WHEN year(placed) = 2023 THEN amount END) AS y23, sum(CASE WHEN year(placed) = 2024 THEN amount ELSE 0 END) AS y24 FROM orders GROUP BY customer ORDER BY y24 DESC, customer;
--> ann	120.5	210.0
--> dee	999.5	120.5
--> bob	42.75	8.5
--> cy	300.0	0.0
--> NULL	60.0	0.0

SELECT n, count(*) FROM (SELECT customer, count(*) AS n FROM orders GROUP BY customer) t GROUP BY n;
--> 1	1
--> 2	2
--> 3	1
--> 4	1

SELECT substr(name, 1, 1) < 'F', round(variance(bonus), 6), round(stddev_samp(salary), 6), percentile(id, 0.9), avg(DISTINCT salary) FROM emp GROUP BY substr(name, 1, 1) < 'F';
--> false	27213.605469	1033.127833	9.5	4480.368000
--> true	260233.388889	1146.941613	3.7	7566.833333

SELECT count(DISTINCT if(amount > 100, customer, NULL)), count(DISTINCT to_date(placed)), sum(qty * amount) / sum(qty), count(NULL), sum(1) FROM orders;
--> 3	10	303.28125	0	12

SELECT dept_id, count(*) FROM emp WHERE id > 99 GROUP BY dept_id;
--.

SELECT dept_id, count(*) FROM emp WHERE id > 99 GROUP BY dept_id WITH ROLLUP;
--> NULL	0

SELECT upper(status) AS status, count(*) FROM orders GROUP BY upper(status) ORDER BY status;
--> OPEN	3
--> RETURNED	2
--> SHIPPED	6
--> NULL	1

SELECT city FROM dept GROUP BY city, id > 20 HAVING min(name) LIKE 'S%';
--> Lima
--> Oslo

SELECT if(grouping(status) = 1, 'total', status), count(DISTINCT customer) FROM orders GROUP BY ROLLUP (status) ORDER BY 2, 1;
--> NULL	1
--> returned	2
--> open	3
--> shipped	4
--> total	4
