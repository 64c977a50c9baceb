-- The busiest pages of a web server's log:
--   mapfold pig -p input=access.log examples/pig/busiest_pages.pig
%default top 10

REGISTER 'pages.py' USING python AS pages;

log = LOAD '$input' USING PigStorage(' ')
    AS (client, identity, user, time, zone, method, url:chararray, protocol, status:int, size:long);
served = FOREACH (FILTER log BY status == 200) GENERATE pages.page_of(url) AS page, client, size;

totals = FOREACH (GROUP served BY page) {
    clients = DISTINCT served.client;
    GENERATE group AS page, COUNT(served) AS hits, COUNT(clients), SUM(served.size);
};

busiest = LIMIT (ORDER totals BY hits DESC, page) $top;
DUMP busiest;
