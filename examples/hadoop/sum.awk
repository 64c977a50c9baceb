#!/usr/bin/awk -f
# Adds up each key's values, as a reducer or a combiner. Joining "" makes keys compare as text.
BEGIN { FS = "\t" }
NR > 1 && $1 "" != key { print key "\t" total; total = 0 }
{ key = $1 ""; total += $2 }
END { if (NR) print key "\t" total }
