SELECT 1 + 2, 7 - 10, 6 * 7, 3 / 2, 3 DIV 2, -7 DIV 2, 7 % 3, -7 % 3, 7 % -3, 1 / 3, 10 / 4, 100 / 7;
--> 3	-3	42	1.5	1	-3	1	-1	1	0.3333333333333333	2.5	14.285714285714286

SELECT 1 / 0, 1 % 0, 1.5 / 0, 1.5D / 0, 2.5D % 0;
--> NULL	NULL	NULL	NULL	NULL

SELECT 2147483647 + 1, 9223372036854775807 + 1, 127Y + 1Y, 32767S * 2S, 2147483647 + 1L;
--> -2147483648	-9223372036854775808	-128	-2	2147483648

SELECT typeof(1), typeof(3000000000), typeof(1.5), typeof(1.50), typeof(0.05), typeof(1e2), typeof(1.0), typeof(100.0), typeof(10BD), typeof(1.5D), typeof('a'), typeof(NULL), typeof(99999999999999999999), typeof(-2147483648), typeof(0.0);
--> int	bigint	decimal(2,1)	decimal(2,1)	decimal(2,2)	double	decimal(1,0)	decimal(3,0)	decimal(2,0)	double	string	void	decimal(20,0)	bigint	decimal(1,0)

SELECT 1.50, 1.0, 100.0, 0.050, 1e2, 1.5e-7, 12345678.9D, 1.5BD, 0.0;
--> 1.5	1	100	0.05	100.0	1.5E-7	1.23456789E7	1.5	0

SELECT typeof(id / 2), typeof(id / id), typeof(salary / 2), typeof(salary * 2), typeof(salary + 1), typeof(salary * salary), typeof(salary / salary), typeof(salary % 7), typeof(salary + bonus), typeof(id DIV 2), typeof(id * 1.5), typeof(id / 2.0), typeof(salary * id), typeof(-salary), typeof(name + 1), typeof(salary + '1') FROM emp WHERE id = 1;
--> double	double	decimal(14,6)	decimal(12,2)	decimal(11,2)	decimal(21,4)	decimal(23,13)	decimal(3,2)	double	bigint	decimal(13,1)	decimal(16,6)	decimal(21,2)	decimal(10,2)	double	double

SELECT id / 3, salary / 3, salary * 1.1, salary * 12, salary + 0.005, salary % 1000, salary - bonus, id * 0.5, id / 4.0 FROM emp;
--> 0.3333333333333333	3033.333333	10010.000	109200.00	9100.005	100.00	7899.5	0.5	0.250000
--> 0.6666666666666666	2133.500000	7040.550	76806.00	6400.505	400.50	NULL	1.0	0.500000
--> 1.0	2400.000000	7920.000	86400.00	7200.005	200.00	6900.0	1.5	0.750000
--> 1.3333333333333333	2400.000000	7920.000	86400.00	7200.005	200.00	7200.0	2.0	1.000000
--> 1.6666666666666667	1300.250000	4290.825	46809.00	3900.755	900.75	NULL	2.5	1.250000
--> 2.0	1700.000000	5610.000	61200.00	5100.005	100.00	4849.75	3.0	1.500000
--> 2.3333333333333335	1600.033333	5280.110	57601.20	4800.105	800.10	4725.1	3.5	1.750000
--> 2.6666666666666665	NULL	NULL	NULL	NULL	NULL	NULL	4.0	2.000000
--> 3.0	1866.996667	6161.089	67211.88	5600.995	600.99	5190.99	4.5	2.250000
--> 3.3333333333333335	1000.000000	3300.000	36000.00	3000.005	0.00	3020.0	5.0	2.500000

SELECT 1.0 / 3, 2.00 / 3.0, 10.5 * 10.25, 0.1 + 0.2, 0.1D + 0.2D, 7.5 % 2, 7.5D % 2, -7.5D % 2;
--> 0.333333	0.666667	107.625	0.3	0.30000000000000004	1.5	1.5	-1.5

SELECT typeof(cast(1 AS DECIMAL(38,10)) * cast(1 AS DECIMAL(38,10))), typeof(cast(1 AS DECIMAL(38,10)) / cast(3 AS DECIMAL(20,4))), typeof(cast(1 AS DECIMAL(38,10)) + cast(1 AS DECIMAL(38,2))), typeof(cast(1 AS DECIMAL));
--> decimal(38,6)	decimal(38,6)	decimal(38,6)	decimal(10,0)

SELECT '1' + 2, 'x' + 2, '3' * '4', '10' / 4, - '5', '1.5' + 1.5;
--> 3.0	NULL	12.0	2.5	-5.0	3.0

SELECT typeof(cast(1 AS FLOAT) + 1), typeof(cast(1 AS FLOAT) + 1L), typeof(cast(1 AS FLOAT) * 1.5), typeof(cast(1 AS FLOAT) / 2), typeof(1Y + 1S), typeof(NULL + 1), typeof(cast(1 AS FLOAT) + 1D), typeof(1Y DIV 1Y);
--> float	float	float	double	smallint	int	double	bigint

SELECT 6 & 3, 6 | 3, 6 ^ 3, ~6, 1 | 2 & 4, 2 * 3 ^ 1, 1 + 2 & 2, shiftleft(1, 4), shiftright(-16, 2), shiftrightunsigned(-16, 28), shiftleft(1L, 40);
--> 2	7	5	-7	1	4	2	16	-4	15	1099511627776

SELECT 'a' || 'b' || 1, 'a' || NULL, 1 + 2 || 3;
--> ab1	NULL	33

SELECT 1 = 1, 1 == 2, 1 <> 2, 1 != 1, NULL = NULL, NULL <=> NULL, 1 <=> NULL, 'a' < 'B', '10' < '9', '10' < 9, 1 = 1.0, '1.0' = 1, true > false;
--> true	false	true	false	NULL	true	false	false	true	false	true	true	true

SELECT 1 IS DISTINCT FROM NULL, NULL IS NOT DISTINCT FROM NULL, NULL IS TRUE, (1 < 2) IS TRUE, (1 < 2) IS NOT FALSE, NULL IS NOT TRUE;
--> true	true	false	true	true	true

SELECT true AND NULL, false AND NULL, true OR NULL, false OR NULL, NOT NULL, NOT 1 = 2, !(1 = 2);
--> NULL	false	true	NULL	NULL	true	true

SELECT 2 IN (1, 2), 3 IN (1, NULL), 3 NOT IN (1, 2), 3 NOT IN (1, NULL), NULL IN (1), 'a' IN ('a', 'b'), 2 IN (1.5, 2.0), '2' IN (1, 2);
--> true	NULL	true	NULL	NULL	true	true	true

SELECT 5 BETWEEN 1 AND 5, 5 NOT BETWEEN 1 AND 4, NULL BETWEEN 1 AND 2, 'b' BETWEEN 'a' AND 'c', 3 BETWEEN 5 AND 1;
--> true	true	NULL	true	false

SELECT 'abc' LIKE 'a%', 'abc' LIKE '_b_', 'abc' LIKE 'A%', 'a%c' LIKE 'a\%c', 'abc' LIKE 'a\%c', 'a.c' LIKE 'a.c', 'abc' NOT LIKE '%c', NULL LIKE 'a', 123 LIKE '1%';
--> true	true	false	true	false	true	false	NULL	true

SELECT 'foobar' RLIKE 'o+b', 'foobar' RLIKE '^o', 'foo1' REGEXP '\\d$', 'abc' NOT RLIKE 'x', 'ABC' RLIKE '(?i)abc';
--> true	false	true	true	true

SELECT name FROM emp WHERE name LIKE ANY ('A%', '%o') AND name NOT LIKE ALL ('I%', '%o');
--> Ada
--> Bruno

SELECT CASE WHEN 1 > 2 THEN 'a' WHEN 2 > 1 THEN 'b' END, CASE 3 WHEN 1 THEN 'one' ELSE 'many' END, CASE WHEN false THEN 1 END, CASE NULL WHEN NULL THEN 1 ELSE 2 END;
--> b	many	NULL	2

SELECT id, CASE WHEN id < 3 THEN 1 WHEN id < 5 THEN 2.5 ELSE salary END, if(id < 3, 1, 'x'), coalesce(bonus, 0), nvl(salary, 0), coalesce(dept_id, 'none'), nvl(hired, '1970-01-01') FROM emp;
--> 1	1.00	1	1200.5	9100.00	10	2015-03-01
--> 2	1.00	1	0.0	6400.50	10	2017-11-15
--> 3	2.50	x	300.0	7200.00	20	2016-02-29
--> 4	2.50	x	0.0	7200.00	20	2019-07-31
--> 5	3900.75	x	0.0	3900.75	30	2021-01-04
--> 6	5100.00	x	250.25	5100.00	none	2020-12-31
--> 7	4800.10	x	75.0	4800.10	10	2022-06-18
--> 8	NULL	x	0.0	0.00	30	2023-10-09
--> 9	5600.99	x	410.0	5600.99	20	1970-01-01
--> 10	3000.00	x	-20.0	3000.00	50	2018-05-20

SELECT if(NULL, 1, 2), coalesce(NULL, NULL), nullif(1, 1), nullif(1, 2), isnull(NULL), isnotnull(1), nvl(NULL, 'x'), if(true, 1, 2.5D);
--> 2	NULL	NULL	1	true	true	x	1.0

SELECT cast(2.7 AS INT), cast(-2.7 AS INT), cast('2.7' AS INT), cast('abc' AS INT), cast('' AS INT), cast(' 12 ' AS INT), cast(2.7D AS BIGINT), cast(true AS INT);
--> 2	-2	2	NULL	NULL	12	2	1

SELECT cast(1 AS STRING), cast(1.50 AS STRING), cast(1e10 AS STRING), cast(true AS STRING), cast(0.1 AS FLOAT), cast(cast(0.1 AS FLOAT) AS DOUBLE), cast('1e3' AS DOUBLE), cast('x' AS DOUBLE);
--> 1	1.5	1.0E10	TRUE	0.1	0.10000000149011612	1000.0	NULL

SELECT cast(salary AS STRING), concat(salary, ''), cast(salary AS INT), cast(salary AS DOUBLE), cast(salary AS DECIMAL(5,1)), cast(bonus AS DECIMAL(6,1)), cast(hired AS TIMESTAMP) FROM emp;
--> 9100.00	9100.00	9100	9100.0	9100.0	1200.5	2015-03-01 00:00:00
--> 6400.50	6400.50	6400	6400.5	6400.5	NULL	2017-11-15 00:00:00
--> 7200.00	7200.00	7200	7200.0	7200.0	300.0	2016-02-29 00:00:00
--> 7200.00	7200.00	7200	7200.0	7200.0	0.0	2019-07-31 00:00:00
--> 3900.75	3900.75	3900	3900.75	3900.8	NULL	2021-01-04 00:00:00
--> 5100.00	5100.00	5100	5100.0	5100.0	250.3	2020-12-31 00:00:00
--> 4800.10	4800.10	4800	4800.1	4800.1	75.0	2022-06-18 00:00:00
--> NULL	NULL	NULL	NULL	NULL	NULL	2023-10-09 00:00:00
--> 5600.99	5600.99	5600	5600.99	5601.0	410.0	NULL
--> 3000.00	3000.00	3000	3000.0	3000.0	-20.0	2018-05-20 00:00:00

SELECT cast(0 AS BOOLEAN), cast(2 AS BOOLEAN), cast('false' AS BOOLEAN), cast('' AS BOOLEAN), cast('abc' AS BOOLEAN), cast('no' AS BOOLEAN), cast(0.0 AS BOOLEAN);
--> false	true	false	false	true	false	false

SELECT cast(1.005 AS DECIMAL(4,2)), cast(123.4 AS DECIMAL(3,1)), cast('1.5' AS DECIMAL), cast(2 AS DECIMAL(5,2)), cast('x' AS DECIMAL(5,2)), cast(2.5 AS DECIMAL(3));
--> 1.01	NULL	2	2.00	NULL	3

SELECT cast('abcdef' AS VARCHAR(3)), cast(12345 AS VARCHAR(2)), cast('ab' AS CHAR(4)), length(cast('ab' AS CHAR(4))), concat(cast('ab' AS CHAR(4)), '|'), cast('ab' AS CHAR(4)) = 'ab';
--> abc	12	ab  	2	ab|	true

SELECT int('12'), bigint(3.9), double(1), string(12), float(1.5), boolean(1), date('2020-01-02'), timestamp('2020-01-02 03:04:05'), binary('ab');
--> 12	3	1.0	12	1.5	true	2020-01-02	2020-01-02 03:04:05	ab

SELECT 'it\'s', "say \"hi\"", 'a\\b', 'a' 'b', '\u00e9', '\101', 'semi;colon', '-- no comment', length('\n'), length('\d');
--> it's	say "hi"	a\b	ab	é	A	semi;colon	-- no comment	1	1

SELECT greatest(1, 5, 3), least(1, 5, 3), greatest(1, NULL), least('b', 'a'), greatest(1, 2.5), least(NULL, 'a');
--> 5	1	NULL	a	2.5	NULL

SELECT id FROM emp WHERE hired >= '2020-01-01' AND hired < DATE '2023-01-01';
--> 5
--> 6
--> 7

SELECT id FROM orders WHERE placed BETWEEN '2023-01-05' AND '2023-02-01' OR placed > DATE '2024-03-01';
--> 1001
--> 1002
--> 1003
--> 1004
--> 1011
--> 1012

SELECT id FROM emp WHERE id = '3' OR id IN ('5', '6') OR hired IN ('2018-05-20');
--> 3
--> 5
--> 6
--> 10

SELECT id FROM emp WHERE (dept_id, manager) IN ((10, 1), (20, 3));
--> 2
--> 4

SELECT true + 1;
--! FAILED: SemanticException [Error 10014]: Line 1:7 Wrong arguments '1': No matching method for class org.apache.hadoop.

SELECT array(1) + 1;
--! FAILED: ClassCastException org.apache.hadoop.hive.serde2.objectinspector.StandardConstantListObjectInspector cannot be

SELECT cast(array(1) AS INT);
--! FAILED: SemanticException Line 0:-1 Wrong arguments '1': No matching method for class org.apache.hadoop.hive.ql.udf.UD

SELECT id FROM emp WHERE dept_id;
--> 1
--> 2
--> 3
--> 4
--> 5
--> 7
--> 8
--> 9
--> 10

SELECT true = 1, true = 'true';
--> true	NULL

SELECT if(true, 1, true);
--! FAILED: SemanticException [Error 10016]: Line 1:19 Argument type mismatch 'true': The second and the third arguments o

SELECT cast(1600000000 AS TIMESTAMP);
--! FAILED: SemanticException Line 0:-1 Wrong arguments '1600000000': Casting NUMERIC types to TIMESTAMP is prohibited (hi

SELECT cast(concat(id, '00') AS TINYINT), cast(id * 100 AS TINYINT), cast(concat(id, 'e2') AS INT), cast(id * 1e10 AS INT), cast(id * 1e10 AS BIGINT) FROM dept;
--> NULL	-24	NULL	2147483647	100000000000
--> NULL	-48	NULL	2147483647	200000000000
--> NULL	-72	NULL	2147483647	300000000000
--> NULL	-96	NULL	2147483647	400000000000

SELECT id FROM emp WHERE bonus = '75';
--> 7

SELECT id FROM emp WHERE salary > 7199.995 OR bonus = 250.25 OR id = 2.5 OR id IN (8.0, 8.5);
--> 1
--> 3
--> 4
--> 6
--> 8

SELECT id, NOT (bonus > 100 OR salary < 5000), bonus > 100 AND dept_id = 10, nullif(dept_id, 10), greatest(id, dept_id, manager), least(salary, 5000) FROM emp;
--> 1	false	true	NULL	NULL	5000.00
--> 2	NULL	NULL	NULL	10	5000.00
--> 3	false	false	20	20	5000.00
--> 4	true	false	20	20	5000.00
--> 5	false	false	30	30	3900.75
--> 6	false	NULL	NULL	NULL	5000.00
--> 7	false	false	NULL	10	4800.10
--> 8	NULL	false	30	30	NULL
--> 9	false	false	20	20	5000.00
--> 10	false	false	50	50	3000.00

SELECT id, CASE status WHEN 'open' THEN qty WHEN 'shipped' THEN amount END, CASE WHEN qty > 3 THEN placed ELSE DATE '2000-01-01' END FROM orders WHERE id < 1007;
--> 1001	120.5	2000-01-01 00:00:00
--> 1002	15.25	2000-01-01 00:00:00
--> 1003	NULL	2000-01-01 00:00:00
--> 1004	300.0	2023-02-01 00:00:00
--> 1005	1.0	2000-01-01 00:00:00
--> 1006	4.0	2023-02-28 07:45:00

SELECT name FROM emp WHERE name LIKE '%a_' OR lower(name) RLIKE '^(b|c)' OR name LIKE concat('%', substr(name, 1, 1), 'nn');
--> Bruno
--> Chen
--> Farah

SELECT cast(amount AS FLOAT) / 3, cast(amount AS FLOAT) * 1.1, cast(amount AS DECIMAL(8,3)) / qty, amount % qty, -qty, cast(qty AS BOOLEAN) FROM orders WHERE id < 1007;
--> 40.166666666666664	132.55	40.16666666666667	0.5	-3	true
--> 5.083333333333333	16.775	15.25000000000000	0.25	-1	true
--> 26.666666666666668	88.0	40.00000000000000	0.0	-2	true
--> 100.0	330.0	30.00000000000000	0.0	-10	true
--> 14.25	47.025	42.75000000000000	0.75	-1	true
--> NULL	NULL	NULL	NULL	-4	true

SELECT 99999999999999999999999999999999999999 + 1, cast(12345678901234567890.123 AS DECIMAL(30,3)) * 1000, cast(1e20 AS DECIMAL(25,2));
--> NULL	12345678901234567890123.000	100000000000000000000.00

SELECT 1 - - 1, 2 * -3, 10 - 2 - 3, 100 / 10 / 5, 2 + 3 * 4 % 5, NOT true AND false, 1 < 2 = true, +4;
--> 2	-6	5	2.0	4	false	true	4

SET hive.strict.timestamp.conversion=false;

SELECT cast(placed AS BIGINT) FROM orders WHERE id = 1002;
--> 1672963199

SET hive.strict.timestamp.conversion=true;
