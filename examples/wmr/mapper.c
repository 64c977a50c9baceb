#include <string.h>

#include "wmr.h"

void mapper(char *line, char *rest) {
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " ")) wmr_emit(word, "1");
}
