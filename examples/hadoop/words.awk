#!/usr/bin/awk -f
# mapfold streaming -files words.awk,sum.awk -input books -output counts -mapper words.awk -reducer sum.awk
{ for (i = 1; i <= NF; i++) print $i "\t1" }
