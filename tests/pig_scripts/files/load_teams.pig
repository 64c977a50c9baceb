teams = LOAD 'teams.csv' USING PigStorage(',') AS (code:chararray, title, city:chararray, floor:int);
chosen = FILTER teams BY city == '$city';
