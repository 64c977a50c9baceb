SELECT * FROM people;
--> ann	["chess","go","tennis"]	{"math":90,"art":72}	{"city":"Oslo","zip":150}	[1,2,3]
--> bob	[]	{"math":55}	{"city":"Lima","zip":null}	[]
--> cy	["go"]	NULL	NULL	[7]
--> dee	NULL	{"art":88,"gym":null,"bio":null}	{"city":"Pune","zip":null}	[4,null,null,6]

SELECT name, hobbies[0], hobbies[5], scores['math'], home.city, p.home.zip, size(hobbies), size(scores), nums[1] FROM people p;
--> ann	chess	NULL	90	Oslo	150	3	2	2
--> bob	NULL	NULL	55	Lima	NULL	0	1	NULL
--> cy	go	NULL	NULL	NULL	NULL	1	-1	NULL
--> dee	NULL	NULL	NULL	Pune	NULL	-1	3	NULL

SELECT array(1, 2, NULL), array('a', 'b"c'), array(1, 2.5), array(), map('a', 1, 'b', 2), map(1, 'x'), struct(1, 'a'), named_struct('x', 1, 'Y', array(true)), array(1, 'a');
--> [1,2,null]	["a","b\"c"]	[1,2.5]	[]	{"a":1,"b":2}	{1:"x"}	{"col1":1,"col2":"a"}	{"x":1,"y":[true]}	["1","a"]

SELECT array(DATE '2020-01-02'), array(TIMESTAMP '2020-01-02 03:04:05'), array(1.50, 2), array(1e10), array(array(1), array(2, 3)), map('k', named_struct('a', NULL)), array('tab\there', 'é\\'), array(cast(1.5 AS DECIMAL(5,2)));
--> ["2020-01-02"]	["2020-01-02 03:04:05"]	[1.5,2]	[1.0E10]	[[1],[2,3]]	{"k":{"a":null}}	["tab\there","é\\"]	[1.5]

SELECT size(cast(NULL AS ARRAY<INT>)), size(array()), size(map('a', 1)), array(1, 2)[-1], map('a', 1)['z'], map(1, 'x')[1], struct(1, 2).col2, array(named_struct('a', 1), named_struct('a', 2)).a;
--> -1	0	1	NULL	NULL	x	2	[1,2]

SELECT name, array_contains(hobbies, 'go'), sort_array(hobbies), map_keys(scores), map_values(scores), concat_ws('+', hobbies) FROM people;
--> ann	true	["chess","go","tennis"]	["math","art"]	[90,72]	chess+go+tennis
--> bob	false	[]	["math"]	[55]	
--> cy	true	["go"]	[]	[]	go
--> dee	false	NULL	["art","gym","bio"]	[88,null,null]	

SELECT sort_array(array(3, NULL, 1)), array_contains(array(1, NULL), 2), array_distinct(array(1, 2, 1)), array_min(array(3, 1, NULL)), array_max(array('a', 'b')), array_join(array('a', NULL, 'b'), '-'), array_join(array('a', NULL), '-', '?'), array_slice(array(1, 2, 3, 4), 1, 2);
--> [null,1,3]	false	[1,2]	1	b	a-b	a-?	[2,3]

SELECT array_union(array(1, 2), array(2, 3)), array_intersect(array(1, 2, 2), array(2, 3)), array_except(array(1, 1, 2), array(2)), array_remove(array(1, 2, 1), 1);
--> [1,2,3]	[2]	[1]	[2]

SELECT name, hobby FROM people LATERAL VIEW explode(hobbies) h AS hobby;
--> ann	chess
--> ann	go
--> ann	tennis
--> cy	go

SELECT name, hobby FROM people LATERAL VIEW OUTER explode(hobbies) h AS hobby;
--> ann	chess
--> ann	go
--> ann	tennis
--> bob	NULL
--> cy	go
--> dee	NULL

SELECT name, s.subject, s.mark FROM people LATERAL VIEW explode(scores) s AS subject, mark WHERE mark > 60;
--> ann	math	90
--> ann	art	72
--> dee	art	88

SELECT name, key, value FROM people LATERAL VIEW OUTER explode(scores) s;
--> ann	math	90
--> ann	art	72
--> bob	math	55
--> cy	NULL	NULL
--> dee	art	88
--> dee	gym	NULL
--> dee	bio	NULL

SELECT name, pos, val FROM people LATERAL VIEW posexplode(nums) n AS pos, val;
--> ann	0	1
--> ann	1	2
--> ann	2	3
--> cy	0	7
--> dee	0	4
--> dee	1	NULL
--> dee	2	NULL
--> dee	3	6

SELECT name, h, n FROM people LATERAL VIEW explode(hobbies) a AS h LATERAL VIEW explode(nums) b AS n WHERE n < 3;
--> ann	chess	1
--> ann	chess	2
--> ann	go	1
--> ann	go	2
--> ann	tennis	1
--> ann	tennis	2

SELECT explode(hobbies) FROM people;
--> chess
--> go
--> tennis
--> go

SELECT explode(scores) AS (subject, mark) FROM people;
--> math	90
--> art	72
--> math	55
--> art	88
--> gym	NULL
--> bio	NULL

SELECT posexplode(split('a b', ' '));
--> 0	a
--> 1	b

SELECT col FROM (SELECT explode(array(3, 1, 2))) t WHERE col > 1;
--> 3
--> 2

SELECT inline(array(struct(1, 'a'), struct(2, 'b')));
--> 1	a
--> 2	b

SELECT t.* FROM (SELECT 1 AS one) o LATERAL VIEW inline(array(named_struct('n', 1, 's', 'a'))) t;
--> 1	a

SELECT stack(2, 'a', 1, 'b', 2), 3;
--! FAILED: SemanticException 1:33 Only a single expression in the SELECT clause is supported with UDTF's. Error encounter

SELECT stack(2, 'a', 1, 'b') AS (k, v);
--> a	1
--> b	NULL

SELECT id, k, v FROM emp LATERAL VIEW stack(2, 'dept', dept_id + 0L, 'boss', manager + 0L) s AS k, v WHERE id < 3;
--> 1	dept	10
--> 1	boss	NULL
--> 2	dept	10
--> 2	boss	1

SELECT name, explode(hobbies) FROM people;
--! FAILED: SemanticException [Error 10081]: UDTF's are not supported outside the SELECT clause, nor nested in expressions

SELECT word, COUNT(*)
FROM input
  LATERAL VIEW explode(split(text, ' ')) lTable AS word
GROUP BY word;
--> 	3
--> But	1
--> Skunk	1
--> a	2
--> on	1
--> sat	1
--> skunk	2
--> stump	2
--> stump,	1
--> stunk	1
--> stunk!	1
--> the	4
--> thunk	1
--> thunk:	1

SELECT w, count(1) AS n FROM (SELECT explode(split(lower(text), '\\W+')) AS w FROM input) x WHERE w <> '' GROUP BY w ORDER BY n DESC, w LIMIT 3;
--> the	4
--> skunk	3
--> stump	3

SELECT date_add('2023-01-30', pos) FROM (SELECT posexplode(split(space(3), ' ')) AS (pos, x)) days;
--> 2023-01-30
--> 2023-01-31
--> 2023-02-01
--> 2023-02-02

SELECT hobbies, count(*) FROM people GROUP BY hobbies;
--> []	1
--> ["chess","go","tennis"]	1
--> ["go"]	1
--> NULL	1

SELECT max(named_struct('s', salary, 'n', name)).n FROM emp WHERE salary IS NOT NULL;
--> Ada

SELECT name FROM people WHERE hobbies = array('go') OR home = named_struct('city', 'Oslo', 'zip', 150);
--> ann
--> cy

SELECT home.street FROM people;
--! FAILED: RuntimeException cannot find field street(lowercase form: street) in [city, zip]

SELECT name, k, v FROM people LATERAL VIEW explode(map('first', hobbies[0], 'city', home.city)) m AS k, v WHERE v IS NOT NULL;
--> ann	first	chess
--> ann	city	Oslo
--> bob	city	Lima
--> cy	first	go
--> dee	city	Pune

SELECT str_to_map(concat_ws(',', collect_list(concat(name, ':', city))))['Sales'], size(collect_set(city)), collect_list(named_struct('n', name, 'i', id))[0].n FROM dept;
--> Lima	3	Engineering

SELECT name, hobbies[size(hobbies) - 1], nvl(scores['art'], -1), if(size(nums) > 0, nums, array(0)), coalesce(hobbies, array('none')), home IS NULL FROM people;
--> ann	tennis	72	[1,2,3]	["chess","go","tennis"]	false
--> bob	NULL	-1	[0]	[]	false
--> cy	go	-1	[7]	["go"]	true
--> dee	NULL	88	[4,null,null,6]	["none"]	false

SELECT sort_array_by(array(named_struct('a', 2, 'b', 'x'), named_struct('a', 1, 'b', 'y')), 'a'), sort_array(array(struct(2, 'a'), struct(1, 'b'))), map('a', 1, 'a', 2), array(array()), array(NULL);
--> [{"a":1,"b":"y"},{"a":2,"b":"x"}]	[{"col1":1,"col2":"b"},{"col1":2,"col2":"a"}]	{"a":2}	[[]]	[null]

SELECT DISTINCT nums FROM people;
--> []
--> [1,2,3]
--> [4,null,null,6]
--> [7]

SELECT name FROM people ORDER BY home.zip DESC, size(hobbies), name;
--> dee
--> bob
--> cy
--> ann

SELECT home.city, count(*) FROM people GROUP BY home.city;
--> Lima	1
--> Oslo	1
--> Pune	1
--> NULL	1

SELECT s.* FROM (SELECT named_struct('a', 1, 'b', 2) AS s) t;
--! FAILED: SemanticException [Error 10009]: Line 1:7 Invalid table alias 's'

SELECT name, x FROM people LATERAL VIEW OUTER explode(array()) e AS x;
--> ann	NULL
--> bob	NULL
--> cy	NULL
--> dee	NULL
