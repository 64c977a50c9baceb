SELECT round(2.5), round(-2.5), round(2.5D), round(2.345, 2), round(2.345D, 2), round(1234, -2), round(1234.5, -2), round(7), round(1.5, 3), round('2.55', 1), round(NULL), round(1.005D, 2);
--> 3	-3	3.0	2.35	2.35	1200	1200	7	1.500	2.6	NULL	1.01

SELECT bround(2.5), bround(3.5), bround(2.5D), bround(8.25, 1), bround(8.35D, 1), bround(25, -1);
--> 2	4	2.0	8.2	8.4	20

SELECT round(salary), round(salary, 1), round(salary, -2), round(salary, 4), round(bonus), floor(salary), ceil(salary), floor(bonus), ceiling(bonus), abs(bonus), sign(bonus), sign(salary), typeof(round(salary, 1)), typeof(floor(salary)), typeof(floor(bonus)), typeof(round(salary)) FROM emp;
--> 9100	9100.0	9100	9100.0000	1201.0	9100	9100	1200	1201	1200.5	1.0	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> 6401	6400.5	6400	6400.5000	NULL	6400	6401	NULL	NULL	NULL	NULL	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> 7200	7200.0	7200	7200.0000	300.0	7200	7200	300	300	300.0	1.0	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> 7200	7200.0	7200	7200.0000	0.0	7200	7200	0	0	0.0	0.0	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> 3901	3900.8	3900	3900.7500	NULL	3900	3901	NULL	NULL	NULL	NULL	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> 5100	5100.0	5100	5100.0000	250.0	5100	5100	250	251	250.25	1.0	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> 4800	4800.1	4800	4800.1000	75.0	4800	4801	75	75	75.0	1.0	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	NULL	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> 5601	5601.0	5600	5600.9900	410.0	5600	5601	410	410	410.0	1.0	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)
--> 3000	3000.0	3000	3000.0000	-20.0	3000	3000	-20	-20	20.0	-1.0	1	decimal(10,1)	decimal(9,0)	bigint	decimal(9,0)

SELECT floor(-1.5), ceil(-1.5), floor(7), floor('2.5'), ceil(1e20), abs(-3), abs(-3.50), abs('-2'), sign(-7), sign(0), positive(-1), negative(2), typeof(abs(1Y)), typeof(floor(7));
--> -2	-1	7	2	9223372036854775807	3	3.5	2.0	-1.0	0.0	-1	-2	int	bigint

SELECT sqrt(16), sqrt(-1), cbrt(27), exp(0), round(exp(1), 12), ln(1), ln(0), ln(-1), log(100), log(2, 8), log(1, 8), log10(1000), log2(8), pow(2, 10), power(2, 0.5), pow(-8, 0.5), pow(0, -1), pow(1.5, 2);
--> 4.0	NULL	3.0	1.0	2.718281828459	0.0	NULL	NULL	4.605170185988092	3.0	NULL	3.0	3.0	1024.0	1.4142135623730951	NaN	Infinity	2.25

SELECT sin(0), cos(0), round(tan(1), 6), asin(1), acos(2), atan(1), degrees(pi()), radians(180), e(), pi();
--> 0.0	1.0	1.557408	1.5707963267948966	NULL	0.7853981633974483	180.0	3.141592653589793	2.718281828459045	3.141592653589793

SELECT pmod(-7, 3), pmod(7, -3), pmod(7, 0), pmod(-7.5D, 2), pmod(-7.5, 2), mod(7, 3), factorial(5), factorial(0), factorial(21), factorial(-1);
--> 2	-2	NULL	0.5	0.5	1	120	1	NULL	NULL

SELECT width_bucket(5, 0, 10, 5), width_bucket(-1, 0, 10, 5), width_bucket(10, 0, 10, 5), width_bucket(2.5, 0, 10, 4), width_bucket(3, 10, 0, 5);
--> 3	0	6	2	4

SELECT trunc(12.789, 1), trunc(-12.789), trunc(1234, -2), trunc(12.789D, 2);
--> 12.7	-12	1200	12.78

SELECT 1e7, 1234567.0D, 0.001D, 0.0001D, 1e-10, 1e308 * 10, cast('NaN' AS DOUBLE), cast(1e10 AS FLOAT), 100D / 3;
--> 1.0E7	1234567.0	0.001	1.0E-4	1.0E-10	Infinity	NaN	1.0E10	33.333333333333336

SELECT rand(42), rand() < 1;
--> 0.7275636800328681	true

SELECT assert_true(1 < 2);
--> NULL

SELECT assert_true(1 > 2);
--! org.apache.hadoop.hive.ql.metadata.HiveException: ASSERT_TRUE(): assertion failed.

SELECT id, round(amount / 7, 2), round(amount, -1), floor(amount / 50) * 50, ceil(qty / 3), pmod(-qty, 3), round(pow(qty, 1 / 3), 6), round(ln(amount), 6), abs(3 - qty), format_number(amount * 1000, 1) FROM orders;
--> 1001	17.21	120.0	100	1	0	1.44225	4.79165	0	120,500.0
--> 1002	2.18	20.0	0	1	2	1.0	2.72458	2	15,250.0
--> 1003	11.43	80.0	50	1	1	1.259921	4.382027	1	80,000.0
--> 1004	42.86	300.0	300	4	2	2.154435	5.703782	7	300,000.0
--> 1005	6.11	40.0	0	1	2	1.0	3.755369	2	42,750.0
--> 1006	NULL	NULL	NULL	2	2	1.587401	NULL	1	NULL
--> 1007	142.79	1000.0	950	3	2	1.912931	6.907255	4	999,500.0
--> 1008	2.18	20.0	0	1	2	1.0	2.72458	2	15,250.0
--> 1009	8.57	60.0	50	1	1	1.259921	4.094345	1	60,000.0
--> 1010	30.0	210.0	200	2	1	1.709976	5.347108	2	210,000.0
--> 1011	1.21	10.0	0	1	2	1.0	2.140066	2	8,500.0
--> 1012	17.21	120.0	100	1	0	1.44225	4.79165	0	120,500.0

SELECT id, rand(7) FROM dept;
--> 10	0.7306990420600421
--> 20	0.7491696031336331
--> 30	0.34830970303125697
--> 40	0.8972771427421047

SELECT round(cast(2.5 AS FLOAT)), round(cast(1.25 AS FLOAT), 1), typeof(round(cast(1.25 AS FLOAT), 1)), round(0.5D), round(-0.4D), round(1e20, 2), round(9.99, 1), bround(-2.5), typeof(round(9.99, 1)), typeof(ceil(0.5));
--> 3.0	1.3	float	1.0	0.0	1.0E20	10.0	-2	decimal(3,1)	decimal(1,0)
