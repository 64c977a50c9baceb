/* Calls a C mapper or reducer. */
#include "task.h"
#include "wmr.h"

void wmr_emit(const char *key, const char *value) { wmr_write_pair(key, strlen(key), value, strlen(value)); }

char *wmr_get_val(wmr_handle handle) {
    wmr_text value;
    (void)handle;
    return wmr_next_value(&value) ? value.data : NULL;
}

#ifdef WMR_MAPPER
void mapper(char *key, char *value);

int main(void) {
    wmr_text key, value;
    while (wmr_next_line(&key, &value))
        if (key.size || value.data != key.data) mapper(key.data, value.data); /* unless the line is empty */
    return 0;
}
#else
void reducer(char *key, wmr_handle handle);

int main(void) {
    wmr_text key;
    while (wmr_next_key(&key)) reducer(key.data, 0);
    return 0;
}
#endif
