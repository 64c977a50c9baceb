CREATE EXTERNAL TABLE dirty (i INT, d DOUBLE, b BOOLEAN, dt DATE, ts TIMESTAMP, m DECIMAL(6,2), v VARCHAR(3), c CHAR(3))
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LOCATION '${data}/dirty';

SELECT * FROM dirty;
--> 1	1.5	true	2020-01-02	2020-01-02 03:04:05	1.01	abc	ab 
--> NULL	NULL	NULL	NULL	NULL	NULL		   
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL
--> NULL	2.5	true	2020-01-02	NULL	3.10	é	abc
--> 3	1000.0	false	2020-01-02	2020-01-02 03:04:05	100.00	NULL	NULL
--> NULL	NaN	NULL	2020-01-02	2020-01-02 03:04:05.123456789	NULL	a	b  
--> 4	0.5	NULL	NULL	NULL	-0.01	a 	a  
--> 5	NULL	NULL	NULL	NULL	NULL	NULL	NULL

DESCRIBE dirty;
--> i                   	int                 	                    
--> d                   	double              	                    
--> b                   	boolean             	                    
--> dt                  	date                	                    
--> ts                  	timestamp           	                    
--> m                   	decimal(6,2)        	                    
--> v                   	varchar(3)          	                    
--> c                   	char(3)             	                    

DROP TABLE dirty;

CREATE TABLE notes (id INT COMMENT 'the key', body STRING, price DECIMAL(5,2), seen DATE, ok BOOLEAN) COMMENT 'scribbles';

INSERT INTO notes VALUES (1, 'first', 1.5, '2020-01-02', true), (2, NULL, 2, NULL, false), (3, '', 1234.5, '2021-03-04', NULL);

INSERT INTO TABLE notes (body, id) VALUES ('only two', 4);

INSERT INTO notes SELECT id, name, bonus, hired, id > 9 FROM emp WHERE id > 8;

SELECT * FROM notes;
--> 1	first	1.50	2020-01-02	true
--> 2	NULL	2.00	NULL	false
--> 3		NULL	2021-03-04	NULL
--> 9	Ivo	410.00	NULL	false
--> 10	Jo Ann	-20.00	2018-05-20	true
--> 4	only two	NULL	NULL	NULL

INSERT OVERWRITE TABLE notes SELECT id * 10, upper(body), price, seen, ok FROM notes WHERE id < 3;

SELECT * FROM notes;
--> 10	FIRST	1.50	2020-01-02	true
--> 20	NULL	2.00	NULL	false

INSERT INTO notes VALUES (1, 'too few');
--! FAILED: SemanticException [Error 10044]: Line 1:12 Cannot insert into target table because column number/types are dif

DESCRIBE notes;
--> id                  	int                 	the key             
--> body                	string              	                    
--> price               	decimal(5,2)        	                    
--> seen                	date                	                    
--> ok                  	boolean             	                    

ALTER TABLE notes ADD COLUMNS (extra INT);

ALTER TABLE notes CHANGE body words STRING;

ALTER TABLE notes RENAME TO memos;

SELECT id, words, extra FROM memos;
--> 10	FIRST	NULL
--> 20	NULL	NULL

CREATE TABLE memos (x INT);
--! FAILED: Execution Error, return code 40000 from org.apache.hadoop.hive.ql.ddl.DDLTask. AlreadyExistsException(message:

CREATE TABLE IF NOT EXISTS memos (x INT);

CREATE TABLE copies LIKE memos;

SELECT count(*) FROM copies;
--> 0

CREATE TABLE totals AS SELECT dept_id, sum(salary) AS total, collect_list(name) names, count(*) FROM emp GROUP BY dept_id;

DESCRIBE totals;
--> dept_id             	int                 	                    
--> total               	decimal(20,2)       	                    
--> names               	array<string>       	                    
--> _c3                 	bigint              	                    

SELECT * FROM totals;
--> 10	20300.60	["Ada","Bruno","Gus"]	3
--> 20	20000.99	["Chen","Dalia","Ivo"]	3
--> 30	3900.75	["Émile","Hana"]	2
--> 50	3000.00	["Jo Ann"]	1
--> NULL	5100.00	["Farah"]	1

CREATE TABLE staff (id INT, name STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LINES TERMINATED BY '\n' STORED AS TEXTFILE;

LOAD DATA LOCAL INPATH '${data}/emp/emp.tsv' INTO TABLE staff;

LOAD DATA LOCAL INPATH '${data}/emp' INTO TABLE staff;

SELECT count(*), count(DISTINCT name) FROM staff;
--> 20	10

LOAD DATA LOCAL INPATH '${data}/emp/*.tsv' OVERWRITE INTO TABLE staff;

SELECT count(*) FROM staff;
--> 10

LOAD DATA LOCAL INPATH '${data}/missing' OVERWRITE INTO TABLE staff;
--! FAILED: SemanticException Line 1:23 Invalid path ''/data/missing'': No files matching path file:/data/missing

CREATE TABLE sales (id BIGINT, amount DOUBLE) PARTITIONED BY (yr INT, status STRING);

SET hive.exec.dynamic.partition.mode=nonstrict;

INSERT OVERWRITE TABLE sales PARTITION (yr, status) SELECT id, amount, year(placed), status FROM orders;

SHOW PARTITIONS sales;
--> yr=2023/status=__HIVE_DEFAULT_PARTITION__
--> yr=2023/status=open
--> yr=2023/status=returned
--> yr=2023/status=shipped
--> yr=2024/status=open
--> yr=2024/status=returned
--> yr=2024/status=shipped

INSERT OVERWRITE TABLE sales PARTITION (yr = 2023, status) SELECT 1, 1.5, 'open';

INSERT INTO sales PARTITION (yr = 2025, status = 'a/b c:d') VALUES (2, 2.5);

INSERT INTO sales VALUES (3, 3.5, 2024, 'open');

SELECT * FROM sales WHERE status IS NOT NULL;
--> 1	1.5	2023	open
--> 1003	80.0	2023	returned
--> 1001	120.5	2023	shipped
--> 1002	15.25	2023	shipped
--> 1004	300.0	2023	shipped
--> 1007	999.5	2023	shipped
--> 1009	60.0	2023	shipped
--> 1012	120.5	2024	open
--> 3	3.5	2024	open
--> 1011	8.5	2024	returned
--> 1010	210.0	2024	shipped
--> 2	2.5	2025	a/b c:d

SELECT status, count(*) FROM sales WHERE yr = 2024 GROUP BY status;
--> open	2
--> returned	1
--> shipped	1

ALTER TABLE sales DROP IF EXISTS PARTITION (yr = 2023);

ALTER TABLE sales ADD PARTITION (yr = 2030, status = 'new');

SHOW PARTITIONS sales;
--> yr=2024/status=open
--> yr=2024/status=returned
--> yr=2024/status=shipped
--> yr=2025/status=a%2Fb c%3Ad
--> yr=2030/status=new

SHOW PARTITIONS sales PARTITION (status = 'open');
--> yr=2024/status=open

ALTER TABLE sales DROP PARTITION (yr > 2024);

INSERT OVERWRITE TABLE sales PARTITION (yr = 2024, status = 'open') SELECT id, amount FROM orders WHERE false;

SELECT * FROM sales;
--> 1011	8.5	2024	returned
--> 1010	210.0	2024	shipped

DESCRIBE sales;
--> id                  	bigint              	                    
--> amount              	double              	                    
--> yr                  	int                 	                    
--> status              	string              	                    
--> 	 	 
--> # Partition Information	 	 
--> # col_name            	data_type           	comment             
--> yr                  	int                 	                    
--> status              	string              	                    

CREATE TABLE typed STORED AS PARQUET AS SELECT e.*, array(id, manager) AS chain, named_struct('n', name) AS s, map('k', salary) AS m, cast(hired AS TIMESTAMP) AS ts FROM emp e;

SELECT * FROM typed WHERE id IN (1, 5, 8, 9);
--> 1	Ada	10	9100.00	2015-03-01	NULL	1200.5	[1,null]	{"n":"Ada"}	{"k":9100}	2015-03-01 00:00:00
--> 5	Émile	30	3900.75	2021-01-04	3	NULL	[5,3]	{"n":"Émile"}	{"k":3900.75}	2021-01-04 00:00:00
--> 8	Hana	30	NULL	2023-10-09	5	NULL	[8,5]	{"n":"Hana"}	{"k":null}	2023-10-09 00:00:00
--> 9	Ivo	20	5600.99	NULL	4	410.0	[9,4]	{"n":"Ivo"}	{"k":5600.99}	NULL

CREATE TABLE by_city (name STRING) PARTITIONED BY (city STRING) STORED AS PARQUET TBLPROPERTIES ('parquet.compression' = 'SNAPPY');

FROM dept
INSERT OVERWRITE TABLE by_city PARTITION (city) SELECT name, city WHERE id > 10
INSERT OVERWRITE TABLE staff SELECT count(*), city GROUP BY city;

SELECT * FROM by_city;
--> Sales	Lima
--> Support	Oslo
--> Legal	Pune

SELECT * FROM staff;
--> 1	Lima
--> 2	Oslo
--> 1	Pune

WITH few AS (SELECT * FROM emp WHERE id < 3) INSERT OVERWRITE TABLE staff SELECT id, name FROM few;

SELECT * FROM staff;
--> 1	Ada
--> 2	Bruno

CREATE VIEW rich (who, pay) AS SELECT name, salary FROM emp WHERE salary > 7000;

CREATE VIEW IF NOT EXISTS richest AS SELECT * FROM rich ORDER BY pay DESC LIMIT 1;

SELECT r.who, t.pay FROM rich r JOIN richest t ON r.pay < t.pay;
--> Dalia	9100.00
--> Chen	9100.00

CREATE OR REPLACE VIEW rich AS SELECT name AS who, bonus AS pay FROM emp WHERE bonus > 400;

SELECT * FROM rich;
--> Ada	1200.5
--> Ivo	410.0

INSERT INTO rich VALUES ('x', 1);
--! FAILED: SemanticException [Error 10090]: A view cannot be used as target table for LOAD or INSERT

DROP VIEW richest;

SHOW VIEWS;
--> rich

SHOW TABLES LIKE 's%';
--> sales
--> staff

CREATE DATABASE IF NOT EXISTS shop COMMENT 'for tests';

USE shop;

CREATE TEMPORARY TABLE basket AS SELECT id FROM default.dept;

CREATE TABLE nested (a ARRAY<ARRAY<INT>>, m MAP<STRING, ARRAY<STRING>>, s ARRAY<STRUCT<x:INT, y:STRING>>);

INSERT INTO nested SELECT array(array(1, 2), array(3)), map('k', array('a', NULL)), array(named_struct('x', 1, 'y', 'z'));

SELECT *, current_database() FROM nested;
--> [[1,2],[3]]	{"k":["a",null]}	[{"x":1,"y":"z"}]	shop

SHOW TABLES;
--> basket
--> nested

SHOW DATABASES;
--> default
--> shop

SHOW COLUMNS IN nested;
--> a                   
--> m                   
--> s                   

DROP TABLE basket;

USE default;

DROP DATABASE shop;
--! FAILED: Execution Error, return code 40000 from org.apache.hadoop.hive.ql.ddl.DDLTask. InvalidOperationException(messa

DROP DATABASE shop CASCADE;

INSERT OVERWRITE LOCAL DIRECTORY '${tmp}/out' ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY '|' SELECT name, hobbies, home, 1.50 * 2, true FROM people;

CREATE EXTERNAL TABLE out_lines (line STRING) LOCATION '${tmp}/out';

SELECT * FROM out_lines;
--> ann,chess|go|tennis,Oslo|150,3.0,true
--> bob,,Lima|\N,3.0,true
--> cy,go,\N,3.0,true
--> dee,\N,Pune|\N,3.0,true

CREATE TABLE escaped (a STRING, b STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\' NULL DEFINED AS '' LOCATION '${tmp}/escaped';

INSERT INTO escaped VALUES ('x,y', 'back\\slash'), (NULL, 'z');

SELECT * FROM escaped;
--> x,y	back\slash
--> NULL	z

CREATE EXTERNAL TABLE escaped_lines (line STRING) LOCATION '${tmp}/escaped';

SELECT * FROM escaped_lines;
--> x\,y,back\\slash
--> ,z

CREATE TABLE quoted (a STRING, n INT) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' LOCATION '${tmp}/quoted';

INSERT INTO quoted VALUES ('x,"y"', 1), (NULL, 2);

SELECT a, n, typeof(n) FROM quoted;
--> x,"y"	1	string
--> 	2	string

CREATE EXTERNAL TABLE quoted_lines (line STRING) LOCATION '${tmp}/quoted';

SELECT * FROM quoted_lines;
--> "x,""y""","1"
--> ,"2"

CREATE EXTERNAL TABLE documents (id INT, `user` STRUCT<name:STRING, age:INT>, tags ARRAY<STRING>, score DOUBLE, ok BOOLEAN)
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.JsonSerDe' LOCATION '${data}/events';

SELECT * FROM documents;
--> 1	{"name":"ann","age":31}	["a","b"]	1.5	true
--> 2	{"name":"bob","age":null}	[]	NULL	false
--> 3	{"name":"Zoë \"Z\"","age":7}	["c"]	1000.0	NULL

CREATE EXTERNAL TABLE matched (first STRING, rest STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
WITH SERDEPROPERTIES ('input.regex' = '([a-z]+) (.*)') LOCATION '${data}/lines';

SELECT * FROM matched;
--> a	skunk sat on a stump
--> NULL	NULL
--> the	skunk  thunk the stump stunk 
--> NULL	NULL

CREATE EXTERNAL TABLE daily (id INT, name STRING) PARTITIONED BY (day DATE) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LOCATION '${tmp}/daily';

ALTER TABLE daily ADD PARTITION (day = '2020-01-01') LOCATION '${data}/emp';

LOAD DATA LOCAL INPATH '${data}/orders' INTO TABLE daily PARTITION (day = '2020-01-02');

SELECT day, count(*), max(name) FROM daily GROUP BY day;
--> 2020-01-01	10	Émile
--> 2020-01-02	12	dee

DROP TABLE daily;

CREATE EXTERNAL TABLE daily (id INT, name STRING) PARTITIONED BY (day DATE) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' LOCATION '${tmp}/daily';

MSCK REPAIR TABLE daily;

SELECT day, name FROM daily WHERE id = 1001;
--> 2020-01-02	ann

SET hivevar:least=9;

SET my.column=name;

SELECT ${hiveconf:my.column}, '${hivevar:least}' FROM emp WHERE id > ${least};
--> Jo Ann	9

CREATE TEMPORARY MACRO twice(x INT) x * 2;

SELECT twice(id), twice(twice(1)) FROM dept;
--> 20	4
--> 40	4
--> 60	4
--> 80	4

DROP TABLE IF EXISTS never_made;

DROP TABLE never_made;

CREATE TABLE counters (k STRING, n INT) PARTITIONED BY (d STRING);

INSERT INTO counters PARTITION (d = 'x') SELECT 'a', 1 UNION ALL SELECT 'b', 2;

INSERT OVERWRITE TABLE counters PARTITION (d = 'x') IF NOT EXISTS SELECT 'c', 3;

INSERT OVERWRITE TABLE counters PARTITION (d) SELECT k, n * 2, concat(d, k) FROM counters;

SELECT * FROM counters WHERE d LIKE 'x%' AND d <> 'xb';
--> a	1	x
--> b	2	x
--> a	2	xa

CREATE TABLE mixed (s STRING, d DOUBLE, i INT, b BINARY, t TIMESTAMP, f FLOAT);

INSERT INTO mixed VALUES (1.50, 2, '3', 'bytes', '2020-01-02 03:04:05', 0.1), (2.5, '2.5', 4.9, NULL, NULL, 1e10);

SELECT * FROM mixed;
--> 1.5	2.0	3	bytes	2020-01-02 03:04:05	0.1
--> 2.5	2.5	4	NULL	NULL	1.0E10

CREATE TABLE split_up PARTITIONED BY (city) AS SELECT id, city, name FROM dept;

SELECT * FROM split_up WHERE city = 'Oslo';
--> 10	Engineering	Oslo
--> 30	Support	Oslo

CREATE TABLE piped (a STRING, b STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.MultiDelimitSerDe' WITH SERDEPROPERTIES ('field.delim' = '||');

INSERT INTO piped VALUES ('x|y', 'z');

SELECT * FROM piped;
--> x|y	z
