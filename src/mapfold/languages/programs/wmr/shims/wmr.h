/* WebMapReduce's interface for C. */
#ifndef WMR_H
#define WMR_H

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const int wmr_handle;

/* The key's next value, which lasts until the next call, or NULL. */
char *wmr_get_val(wmr_handle handle);
void wmr_emit(const char *key, const char *value);

#endif
