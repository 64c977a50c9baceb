/* A task's side of the line protocol, for C and C++: pairs in, pairs out, and a report if it crashes. */
#ifndef WMR_TASK_H
#define WMR_TASK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes with a NUL after them. */
typedef struct {
    char *data;
    size_t size;
} wmr_text;

/* Each gives 0 when there is no more. A text lasts until the next call, but a reducer's key until the next key. */
int wmr_next_line(wmr_text *key, wmr_text *value);
int wmr_next_key(wmr_text *key);
int wmr_next_value(wmr_text *value);

void wmr_write_pair(const char *key, size_t key_size, const char *value, size_t value_size);

#ifdef __cplusplus
}
#endif
#endif
