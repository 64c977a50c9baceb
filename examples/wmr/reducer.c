#include <stdio.h>
#include <stdlib.h>

#include "wmr.h"

void reducer(char *word, wmr_handle counts) {
    long total = 0;
    char digits[24];
    for (const char *count; (count = wmr_get_val(counts));) total += atol(count);
    snprintf(digits, sizeof digits, "%ld", total);
    wmr_emit(word, digits);
}
