-- Each day's busiest section of a site. From this folder:
--   mapfold hive --udfs udfs.py -d visits=visits.csv visits.hql

CREATE TEMPORARY EXTERNAL TABLE log (visitor STRING, seen TIMESTAMP, url STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
LOCATION '${visits}'
TBLPROPERTIES ('skip.header.line.count' = '1');

CREATE TABLE IF NOT EXISTS visits (visitor STRING, section STRING) PARTITIONED BY (day DATE);

INSERT OVERWRITE TABLE visits PARTITION (day)
SELECT visitor, section(parse_url(url, 'PATH')), to_date(seen) FROM log;

SET hive.cli.print.header=true;

SELECT day, section, count(*) AS pages, collect_set(visitor) AS visitors
FROM visits
GROUP BY day, section
QUALIFY rank() OVER (PARTITION BY day ORDER BY count(*) DESC) = 1
ORDER BY day;
