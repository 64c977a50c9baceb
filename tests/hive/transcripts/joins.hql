SELECT e.name, d.name FROM emp e JOIN dept d ON e.dept_id = d.id;
--> Ada	Engineering
--> Bruno	Engineering
--> Chen	Sales
--> Dalia	Sales
--> Émile	Support
--> Gus	Engineering
--> Hana	Support
--> Ivo	Sales

SELECT e.name, d.city FROM emp e LEFT OUTER JOIN dept d ON (e.dept_id = d.id AND d.city = 'Oslo');
--> Ada	Oslo
--> Bruno	Oslo
--> Chen	NULL
--> Dalia	NULL
--> Émile	Oslo
--> Farah	NULL
--> Gus	Oslo
--> Hana	Oslo
--> Ivo	NULL
--> Jo Ann	NULL

SELECT d.name, count(e.id) FROM emp e RIGHT JOIN dept d ON e.dept_id = d.id GROUP BY d.name;
--> Engineering	3
--> Legal	0
--> Sales	3
--> Support	2

SELECT e.id, d.id FROM emp e FULL OUTER JOIN dept d ON e.dept_id = d.id;
--> 1	10
--> 2	10
--> 7	10
--> 3	20
--> 4	20
--> 9	20
--> 5	30
--> 8	30
--> NULL	40
--> 10	NULL
--> 6	NULL

SELECT d.name FROM dept d LEFT JOIN emp e ON e.dept_id = d.id WHERE e.id IS NULL;
--> Legal

SELECT * FROM dept d LEFT SEMI JOIN emp e ON d.id = e.dept_id AND e.salary > 7000;
--> 10	Engineering	Oslo
--> 20	Sales	Lima

SELECT a.id, b.id FROM dept a CROSS JOIN dept b WHERE a.id < b.id;
--> 10	40
--> 10	30
--> 10	20
--> 20	40
--> 20	30
--> 30	40

SELECT emp.name, dept.name, orders.id FROM emp, dept, orders WHERE emp.dept_id = dept.id AND orders.seller = emp.id AND amount > 100;
--> Chen	Sales	1001
--> Ivo	Sales	1004
--> Chen	Sales	1007
--> Ada	Engineering	1010
--> Chen	Sales	1012

SELECT w.name, boss.name, top.name FROM emp w JOIN emp boss ON w.manager = boss.id LEFT JOIN emp top ON boss.manager = top.id;
--> Bruno	Ada	NULL
--> Farah	Ada	NULL
--> Chen	Ada	NULL
--> Gus	Bruno	Ada
--> Jo Ann	Bruno	Ada
--> Dalia	Chen	Ada
--> Émile	Chen	Ada
--> Ivo	Dalia	Chen
--> Hana	Émile	Chen

SELECT a.name, count(b.id) FROM emp a LEFT JOIN emp b ON b.salary > a.salary GROUP BY a.name;
--> Ada	0
--> Bruno	3
--> Chen	1
--> Dalia	1
--> Farah	5
--> Gus	6
--> Hana	0
--> Ivo	4
--> Jo Ann	8
--> Émile	7

SELECT a.id, b.id FROM emp a JOIN emp b ON a.bonus <=> b.bonus AND a.id < b.id;
--> 2	8
--> 2	5
--> 5	8

SELECT * FROM dept JOIN (SELECT dept_id AS id, max(salary) AS top FROM emp GROUP BY dept_id) m USING (id);
--> 10	Engineering	Oslo	9100.00
--> 20	Sales	Lima	7200.00
--> 30	Support	Oslo	3900.75

SELECT /*+ MAPJOIN(d) */ e.name FROM emp e INNER JOIN dept d ON cast(e.dept_id AS STRING) = d.id WHERE d.name = 'Sales';
--> Chen
--> Dalia
--> Ivo

SELECT e.id, d.id FROM emp e JOIN dept d ON e.dept_id = d.id OR e.id * 10 = d.id WHERE e.id < 4;
--> 1	10
--> 2	10
--> 2	20
--> 3	30
--> 3	20

SELECT d.*, e.name FROM dept d JOIN emp e WHERE d.id = e.dept_id AND e.id = 1;
--> 10	Engineering	Oslo	Ada

SELECT name FROM emp JOIN dept ON dept_id = dept.id;
--! FAILED: SemanticException Column name Found in more than One Tables/Subqueries

SELECT e.id FROM dept d LEFT SEMI JOIN emp e ON d.id = e.dept_id;
--! FAILED: SemanticException [Error 10004]: Line 1:7 Invalid table alias or column reference 'e': (possible column names 

SELECT name FROM emp WHERE dept_id IN (SELECT id FROM dept WHERE city = 'Oslo');
--> Ada
--> Bruno
--> Émile
--> Gus
--> Hana

SELECT name FROM emp WHERE dept_id NOT IN (SELECT id FROM dept);
--> Jo Ann

SELECT name FROM dept WHERE id NOT IN (SELECT dept_id FROM emp);
--.

SELECT name FROM emp WHERE dept_id NOT IN (SELECT id FROM dept WHERE id > 99);
--> Ada
--> Bruno
--> Chen
--> Dalia
--> Émile
--> Farah
--> Gus
--> Hana
--> Ivo
--> Jo Ann

SELECT name FROM dept d WHERE EXISTS (SELECT 1 FROM emp e WHERE e.dept_id = d.id AND e.bonus > 100);
--> Engineering
--> Sales

SELECT name FROM emp e WHERE NOT EXISTS (SELECT * FROM emp r WHERE r.manager = e.id);
--> Farah
--> Gus
--> Hana
--> Ivo
--> Jo Ann

SELECT name FROM emp WHERE salary > (SELECT avg(salary) FROM emp);
--> Ada
--> Bruno
--> Chen
--> Dalia

SELECT name FROM emp e WHERE salary = (SELECT max(salary) FROM emp x WHERE x.dept_id = e.dept_id);
--> Ada
--> Chen
--> Dalia
--> Émile
--> Jo Ann

SELECT name, (SELECT count(*) FROM emp e WHERE e.dept_id = d.id) FROM dept d;
--> Engineering	3
--> Sales	3
--> Support	2
--> Legal	0

SELECT name, salary - (SELECT min(salary) FROM emp) FROM emp WHERE id < 4;
--> Ada	6100.00
--> Bruno	3400.50
--> Chen	4200.00

SELECT name, (SELECT city FROM dept d WHERE d.id = e.dept_id) FROM emp e;
--> Ada	Oslo
--> Bruno	Oslo
--> Chen	Lima
--> Dalia	Lima
--> Émile	Oslo
--> Farah	NULL
--> Gus	Oslo
--> Hana	Oslo
--> Ivo	Lima
--> Jo Ann	NULL

SELECT name FROM emp e WHERE 2 > (SELECT count(*) FROM emp x WHERE x.salary > e.salary);
--> Ada
--> Chen
--> Dalia
--> Hana

SELECT name FROM emp e WHERE id < 2 OR id IN (SELECT seller FROM orders WHERE qty > 5);
--> Ada
--> Chen
--> Ivo

SELECT id, dept_id IN (SELECT id FROM dept), id IN (SELECT seller FROM orders) FROM emp;
--> 1	true	true
--> 2	true	NULL
--> 3	true	true
--> 4	true	true
--> 5	true	NULL
--> 6	NULL	NULL
--> 7	true	NULL
--> 8	true	NULL
--> 9	true	true
--> 10	false	NULL

SELECT name FROM emp e WHERE id NOT IN (SELECT manager FROM emp x WHERE x.dept_id = e.dept_id);
--> Farah
--> Hana
--> Ivo
--> Jo Ann

SELECT customer, sum(amount) FROM orders GROUP BY customer HAVING sum(amount) > (SELECT avg(amount) * 2 FROM orders);
--> ann	410.5
--> dee	1120.0

SELECT name FROM emp WHERE salary >= ALL (SELECT salary FROM emp WHERE dept_id = 20);
--> Ada
--> Chen
--> Dalia

SELECT name FROM emp WHERE id < ANY (SELECT seller FROM orders WHERE customer = 'bob');
--> Ada
--> Chen
--> Bruno

SELECT (SELECT id FROM dept) FROM emp;
--! FAILED: Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.tez.TezTask. Vertex failed, vertexName=Redu

WITH big AS (SELECT * FROM orders WHERE amount > 100), per AS (SELECT customer, count(*) n FROM big GROUP BY customer)
SELECT b.id, p.n FROM big b JOIN per p ON b.customer = p.customer;
--> 1001	2
--> 1010	2
--> 1004	1
--> 1007	2
--> 1012	2

WITH t AS (SELECT id, salary FROM emp) SELECT a.id FROM t a JOIN t b ON a.salary = b.salary AND a.id <> b.id;
--> 3
--> 4

WITH t (n, label) AS (SELECT id, name FROM dept) SELECT label FROM t WHERE n = 10;
--> Engineering

SELECT city FROM dept UNION ALL SELECT home.city FROM people;
--> Oslo
--> Lima
--> Oslo
--> Pune
--> Oslo
--> Lima
--> NULL
--> Pune

SELECT city FROM dept UNION SELECT home.city FROM people ORDER BY city;
--> Lima
--> Oslo
--> Pune
--> NULL

SELECT id, salary FROM emp WHERE id = 1 UNION ALL SELECT id, amount FROM orders WHERE id = 1001 UNION ALL SELECT 0, NULL;
--> 0	NULL
--> 1	9100.0
--> 1001	120.5

SELECT dept_id FROM emp INTERSECT SELECT id FROM dept;
--> 10
--> 20
--> 30

SELECT dept_id FROM emp EXCEPT SELECT id FROM dept;
--> 50
--> NULL

SELECT dept_id FROM emp EXCEPT ALL SELECT id FROM dept;
--> 10
--> 10
--> 20
--> 20
--> 30
--> 50
--> NULL

SELECT manager FROM emp INTERSECT ALL SELECT seller FROM orders;
--> 1
--> 3
--> 3
--> 4
--> NULL

SELECT id FROM dept MINUS SELECT dept_id FROM emp;
--> 40

SELECT kind, count(*) FROM (SELECT 'e' AS kind FROM emp UNION ALL SELECT 'd' FROM dept) u GROUP BY kind;
--> d	4
--> e	10

(SELECT id FROM emp ORDER BY id DESC LIMIT 2) UNION ALL (SELECT id FROM dept ORDER BY id LIMIT 1);
--> 10
--> 10
--> 9

SELECT id FROM emp UNION ALL SELECT id FROM dept ORDER BY id DESC LIMIT 3;
--> 40
--> 30
--> 20

SELECT id, name FROM emp UNION ALL SELECT id FROM dept;
--! FAILED: SemanticException Schema of both sides of union should match.

SELECT * FROM (SELECT name, id FROM dept) d LEFT JOIN (SELECT count(*) AS n, dept_id AS id FROM emp GROUP BY dept_id) m USING (id);
--> 10	Engineering	3
--> 20	Sales	3
--> 30	Support	2
--> 40	Legal	NULL

SELECT coalesce(a.customer, b.customer), a.n, b.n FROM (SELECT customer, count(*) n FROM orders WHERE status = 'open' GROUP BY customer) a FULL JOIN (SELECT customer, count(*) n FROM orders WHERE status = 'shipped' GROUP BY customer) b ON a.customer = b.customer;
--> ann	1	2
--> bob	1	1
--> cy	NULL	1
--> dee	1	1
--> NULL	NULL	1

SELECT o.id, b.label FROM orders o JOIN (SELECT 0 lo, 100 hi, 'small' label UNION ALL SELECT 100, 1000, 'large') b ON o.amount >= b.lo AND o.amount < b.hi;
--> 1001	large
--> 1002	small
--> 1003	small
--> 1004	large
--> 1005	small
--> 1007	large
--> 1008	small
--> 1009	small
--> 1010	large
--> 1011	small
--> 1012	large

SELECT d.name, t.total, round(t.total / a.total, 3) FROM dept d JOIN (SELECT dept_id, sum(salary) total FROM emp GROUP BY dept_id) t ON d.id = t.dept_id CROSS JOIN (SELECT sum(salary) total FROM emp) a;
--> Engineering	20300.60	0.388
--> Sales	20000.99	0.382
--> Support	3900.75	0.075

SELECT d.name, x.flag FROM dept d LEFT JOIN (SELECT DISTINCT dept_id, 1 AS flag FROM emp) x ON x.dept_id = d.id;
--> Engineering	1
--> Sales	1
--> Support	1
--> Legal	NULL

SELECT e.id FROM emp e WHERE EXISTS (SELECT 1 FROM emp x WHERE x.dept_id = e.dept_id AND x.id <> e.id) AND NOT EXISTS (SELECT 1 FROM orders o WHERE o.seller = e.id);
--> 2
--> 5
--> 7
--> 8

SELECT id, CASE WHEN EXISTS (SELECT 1 FROM orders o WHERE o.seller = e.id) THEN 'sells' ELSE 'no' END FROM emp e;
--> 1	sells
--> 2	no
--> 3	sells
--> 4	sells
--> 5	no
--> 6	no
--> 7	no
--> 8	no
--> 9	sells
--> 10	no

SELECT name FROM dept d WHERE (SELECT count(*) FROM emp e WHERE e.dept_id = d.id) = 0;
--> Legal

SELECT id FROM orders o WHERE amount > (SELECT 1.5 * avg(amount) FROM orders x WHERE x.customer = o.customer);
--> 1010
--> 1005
--> 1004
--> 1007

SELECT name FROM dept WHERE id IN (SELECT dept_id FROM emp GROUP BY dept_id HAVING count(*) > 2);
--> Engineering
--> Sales

SELECT name FROM dept WHERE EXISTS (SELECT 1 FROM emp WHERE id > 99);
--.

SELECT name FROM emp WHERE id = (SELECT seller FROM orders ORDER BY qty DESC LIMIT 1);
--> Ivo

SELECT 1 AS n, 'a' UNION SELECT 1, 'a' UNION ALL SELECT 1, 'a';
--> 1	a
--> 1	a

SELECT e.id, d.id FROM emp e FULL JOIN dept d ON e.dept_id = d.id AND e.salary > 7000 WHERE d.id IS NOT NULL;
--> 1	10
--> 3	20
--> 4	20
--> NULL	30
--> NULL	40
