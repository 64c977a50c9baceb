SELECT year('2023-02-14'), month('2023-02-14 10:11:12'), day('2023-02-14'), dayofmonth(DATE '2023-02-14'), hour('2023-02-14 10:11:12'), minute('2023-02-14 10:11:12'), second('2023-02-14 10:11:12.9'), quarter('2023-08-01'), weekofyear('2021-01-03'), dayofweek('2023-02-12'), year('nope'), hour('2023-02-14');
--> 2023	2	14	14	10	11	12	3	53	1	NULL	0

SELECT hour('10:11:12');
--> 10

SELECT id, to_date(placed), year(placed), hour(placed), cast(placed AS DATE), cast(placed AS STRING), date_format(placed, 'yyyy-MM'), unix_timestamp(placed) FROM orders;
--> 1001	2023-01-05	2023	9	2023-01-05	2023-01-05 09:15:00	2023-01	1672910100
--> 1002	2023-01-05	2023	23	2023-01-05	2023-01-05 23:59:59.5	2023-01	1672963199
--> 1003	2023-01-17	2023	12	2023-01-17	2023-01-17 12:00:00	2023-01	1673956800
--> 1004	2023-02-01	2023	0	2023-02-01	2023-02-01 00:00:00	2023-02	1675209600
--> 1005	2023-02-14	2023	18	2023-02-14	2023-02-14 18:30:10.123	2023-02	1676399410
--> 1006	2023-02-28	2023	7	2023-02-28	2023-02-28 07:45:00	2023-02	1677570300
--> 1007	2023-03-03	2023	14	2023-03-03	2023-03-03 14:00:00	2023-03	1677852000
--> 1008	2023-03-03	2023	14	2023-03-03	2023-03-03 14:00:00	2023-03	1677852000
--> 1009	2023-03-20	2023	10	2023-03-20	2023-03-20 10:10:10	2023-03	1679307010
--> 1010	2024-02-29	2024	21	2024-02-29	2024-02-29 21:05:00	2024-02	1709240700
--> 1011	2024-03-01	2024	6	2024-03-01	2024-03-01 06:00:00	2024-03	1709272800
--> 1012	2024-12-30	2024	16	2024-12-30	2024-12-30 16:20:00	2024-12	1735575600

SELECT extract(YEAR FROM placed), extract(month FROM placed), extract(day FROM placed), extract(dayofweek FROM placed), extract(hour FROM placed), extract(week FROM placed), extract(quarter FROM placed) FROM orders WHERE id > 1009;
--> 2024	2	29	5	21	9	1
--> 2024	3	1	6	6	9	1
--> 2024	12	30	2	16	1	4

SELECT date_add('2020-02-28', 2), date_sub('2020-03-01', 1), date_add('2020-01-01 23:00:00', -1), datediff('2020-03-01', '2020-02-01'), datediff('2020-01-01 23:59:59', '2020-01-02 00:00:00'), datediff('x', '2020-01-01'), typeof(date_add('2020-01-01', 1)), typeof(to_date('2020-01-01'));
--> 2020-03-01	2020-02-29	2019-12-31	29	-1	NULL	date	date

SELECT add_months('2020-01-31', 1), add_months('2020-02-29', 1), add_months('2020-03-15 10:00:00', -13), add_months('2020-01-31 10:00:00', 1, 'yyyy/MM/dd HH'), last_day('2023-02-10'), next_day('2023-02-14', 'TU'), next_day('2023-02-14', 'friday'), next_day('2023-02-14', 'xx'), typeof(add_months('2020-01-01', 1)), typeof(last_day('2020-01-01')), typeof(next_day('2020-01-01', 'MO')), typeof(trunc('2020-01-01', 'MM'));
--> 2020-02-29	2020-03-31	2019-02-15	2020/02/29 10	2023-02-28	2023-02-21	2023-02-17	NULL	string	string	string	string

SELECT trunc('2023-08-17', 'MM'), trunc('2023-08-17', 'YEAR'), trunc('2023-08-17', 'Q'), trunc(DATE '2023-08-17', 'MON'), trunc('2023-08-17', 'DD'), trunc('2023-08-17', 'mm');
--> 2023-08-01	2023-01-01	2023-07-01	2023-08-01	NULL	NULL

SELECT months_between('1997-02-28 10:30:00', '1996-10-30'), months_between('2020-03-31', '2020-02-29'), months_between('2020-01-15', '2020-03-15'), months_between('2020-01-20', '2020-01-10');
--> 3.94959677	1.0	-2.0	0.32258065

SELECT from_unixtime(0), from_unixtime(1700000000), from_unixtime(1700000000, 'yyyyMMdd'), from_unixtime(1700000000, 'dd/MMM/yyyy:HH:mm:ss Z'), from_unixtime(-1);
--> 1970-01-01 00:00:00	2023-11-14 22:13:20	20231114	14/Nov/2023:22:13:20 +0000	1969-12-31 23:59:59

SELECT unix_timestamp('2023-11-14 22:13:20'), unix_timestamp('2023-11-14', 'yyyy-MM-dd'), unix_timestamp('14/Nov/2023:22:13:20 +0000', 'dd/MMM/yyyy:HH:mm:ss Z'), unix_timestamp('junk'), unix_timestamp('2023-11-14'), unix_timestamp(DATE '2023-11-14'), to_unix_timestamp('20231114', 'yyyyMMdd'), unix_timestamp('2023-02-30', 'yyyy-MM-dd'), unix_timestamp('2023-13-01', 'yyyy-MM-dd');
--> 1700000000	1699920000	1700000000	NULL	NULL	1699920000	1699920000	1677542400	NULL

SELECT unix_timestamp('2023-11-14 22:13:20', 'yyyy-MM-dd'), unix_timestamp('1/2/2023', 'M/d/yyyy'), unix_timestamp('1/2/2023', 'MM/dd/yyyy'), unix_timestamp('02-jan-23', 'dd-MMM-yy'), unix_timestamp('2023-01-02 03:04 PM', 'yyyy-MM-dd hh:mm a'), unix_timestamp("2023-01-02T03:04:05.678Z", "yyyy-MM-dd'T'HH:mm:ss.SSSX"), unix_timestamp('202301', 'yyyyMM'), unix_timestamp('2023-01-02 03', 'yyyy-MM-dd HH'), unix_timestamp('2023', 'yyyy'), unix_timestamp('10:00', 'HH:mm');
--> NULL	1672617600	NULL	1672617600	1672671840	1672628645	NULL	1672628400	NULL	NULL

SELECT date_format('2023-02-05 14:07:09.123', 'EEEE, MMMM d, yy h:mm a'), date_format('2023-02-05', 'E MMM D'), date_format('2023-02-05 14:07:09.123', "HH:mm:ss.SSS 'o''clock'"), date_format('2023-02-05', 'u'), date_format('2021-01-03', 'YYYY-ww'), date_format('2023-12-31', 'YYYY w W'), date_format('2023-02-05', 'Q k K z XXX G'), date_format('bad', 'y');
--> Sunday, February 5, 23 2:07 PM	Sun Feb 36	14:07:09.123 o'clock	2023	2021-02	2024 1 6	1 24 0 UTC Z AD	NULL

SELECT from_utc_timestamp('2023-07-01 12:00:00', 'America/New_York'), to_utc_timestamp('2023-01-01 12:00:00', 'Asia/Tokyo'), from_utc_timestamp('2023-07-01 12:00:00', 'PST'), from_utc_timestamp('2023-07-01 12:00:00', 'GMT+8'), from_utc_timestamp(TIMESTAMP '2023-07-01 12:00:00.5', 'UTC');
--> 2023-07-01 08:00:00	2023-01-01 03:00:00	2023-07-01 05:00:00	2023-07-01 20:00:00	2023-07-01 12:00:00.5

SELECT DATE '2020-01-31' + INTERVAL '1' MONTH, DATE '2020-01-31' + INTERVAL 1 DAY, DATE '2020-02-29' - INTERVAL '1' YEAR, TIMESTAMP '2020-01-01 00:00:00' - INTERVAL '90' MINUTE, TIMESTAMP '2020-01-31 10:00:00' + INTERVAL '1-1' YEAR TO MONTH, DATE '2020-01-01' + INTERVAL '1 02:03:04' DAY TO SECOND, INTERVAL '2' HOURS + DATE '2020-01-01';
--> 2020-02-29	2020-02-01 00:00:00	2019-02-28	2019-12-31 22:30:00	2021-02-28 10:00:00	2020-01-02 02:03:04	2020-01-01 02:00:00

SELECT id, hired + INTERVAL (id) DAY, hired + 1 DAY FROM emp WHERE id < 3;
--> 1	2015-03-02 00:00:00	2015-03-02 00:00:00
--> 2	2017-11-17 00:00:00	2017-11-16 00:00:00

SELECT DATE '2020-03-01' - DATE '2020-02-01', TIMESTAMP '2020-01-01 00:00:00' - TIMESTAMP '2020-01-02 01:02:03.5', INTERVAL '14' MONTH, INTERVAL '3' DAY;
--> 29 00:00:00.000000000	-1 01:02:03.500000000	1-2	3 00:00:00.000000000

SELECT cast('2020-1-2' AS DATE), cast('2020-02-30' AS DATE), cast('2020-01-02 03:04:05' AS DATE), cast('20200102' AS DATE), cast('2020-01-02T03:04:05' AS TIMESTAMP), cast('2020-01-02' AS TIMESTAMP), cast('2020-01-02 03:04:05.120' AS TIMESTAMP), to_date('2020-01-02 03:04:05'), to_date('junk');
--> 2020-01-02	NULL	2020-01-02	NULL	2020-01-02 03:04:05	2020-01-02 00:00:00	2020-01-02 03:04:05.12	2020-01-02	NULL

SELECT name, datediff('2024-01-01', hired), floor(months_between('2024-01-01', hired) / 12), last_day(hired), date_format(hired, 'MMM yyyy') FROM emp;
--> Ada	3228	8	2015-03-31	Mar 2015
--> Bruno	2238	6	2017-11-30	Nov 2017
--> Chen	2863	7	2016-02-29	Feb 2016
--> Dalia	1615	4	2019-07-31	Jul 2019
--> Émile	1092	2	2021-01-31	Jan 2021
--> Farah	1096	3	2020-12-31	Dec 2020
--> Gus	562	1	2022-06-30	Jun 2022
--> Hana	84	0	2023-10-31	Oct 2023
--> Ivo	NULL	NULL	NULL	NULL
--> Jo Ann	2052	5	2018-05-31	May 2018

SELECT current_date = to_date(current_timestamp), current_date() > '2020-01-01', unix_timestamp() > 0, current_database();
--> true	true	true	default

SELECT floor(TIMESTAMP '2023-08-17 10:11:12' TO HOUR), floor_day(TIMESTAMP '2023-08-17 10:11:12'), floor_month(TIMESTAMP '2023-08-17 10:11:12'), floor_week(TIMESTAMP '2023-08-17 10:11:12');
--> 2023-08-17 10:00:00	2023-08-17 00:00:00	2023-08-01 00:00:00	2023-08-14 00:00:00

SELECT DATE '2020-13-45';
--! FAILED: SemanticException Unable to convert time literal '2020-13-45' to time value.

SELECT hired + 1 FROM emp;
--> 2015-03-02
--> 2017-11-16
--> 2016-03-01
--> 2019-08-01
--> 2021-01-05
--> 2021-01-01
--> 2022-06-19
--> 2023-10-10
--> NULL
--> 2018-05-21

SELECT from_unixtime(unix_timestamp('20230214', 'yyyyMMdd'), 'yyyy-MM-dd'), from_unixtime(cast(1700000000123 / 1000 AS BIGINT), 'HH:mm'), date_format(from_unixtime(1700000000), 'EEE'), year(from_unixtime(0)), to_date(from_unixtime(86399));
--> 2023-02-14	22:13	Tue	1970	1970-01-01

SELECT date_sub(next_day(placed, 'MO'), 7), trunc(placed, 'MM'), add_months(placed, -1), weekofyear(placed), pmod(datediff(placed, '1900-01-07'), 7), placed + INTERVAL '36' HOUR, placed > '2023-02-28 07:45:00', substr(placed, 1, 7) FROM orders WHERE id BETWEEN 1005 AND 1007;
--> 2023-02-13	2023-02-01	2023-01-14	7	2	2023-02-16 06:30:10.123	false	2023-02
--> 2023-02-27	2023-02-01	2023-01-31	9	2	2023-03-01 19:45:00	false	2023-02
--> 2023-02-27	2023-03-01	2023-02-03	9	5	2023-03-05 02:00:00	true	2023-03

SELECT min(placed), max(to_date(placed)), datediff(max(placed), min(placed)), max(placed) - min(placed) FROM orders;
--> 2023-01-05 09:15:00	2024-12-30	725	725 07:05:00.000000000

SELECT from_utc_timestamp(1700000000000, 'Europe/Paris'), to_utc_timestamp('2023-03-12 02:30:00', 'America/New_York'), unix_timestamp('1969-12-31 23:59:59'), year('0001-01-01'), date_add('9999-12-30', 1), datediff('2000-03-01', '1900-03-01');
--> 2023-11-14 23:13:20	2023-03-12 07:30:00	-1	1	9999-12-31	36525

SET hive.local.time.zone=Asia/Tokyo;

SELECT from_unixtime(0), unix_timestamp('1970-01-02 00:00:00'), unix_timestamp(TIMESTAMP '1970-01-02 00:00:00'), date_format('2020-01-01', 'HH Z');
--> 1970-01-01 09:00:00	54000	54000	00 +0900

SET hive.local.time.zone=UTC;
