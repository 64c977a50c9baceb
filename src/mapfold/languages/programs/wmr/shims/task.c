#include "task.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <execinfo.h>
#endif

enum { BLOCK = 1 << 16, MOST_FRAMES = 64 };

static char *input, output[BLOCK];
static size_t capacity, start, end, written;
static int pairs_descriptor;

/* The reducer's key, and the line that was read last but has not been handed out. */
static wmr_text group, next_key, next_value;
static int is_waiting;

static void fail(const char *what) {
    perror(what);
    _exit(1);
}

static char *resized(char *memory, size_t size) {
    if (!(memory = (char *)realloc(memory, size))) fail("reading a line");
    return memory;
}

static int read_more(void) {
    ssize_t count;
    memmove(input, input + start, end -= start);
    start = 0;
    if (end + 1 >= capacity) input = resized(input, capacity *= 2);
    while ((count = read(STDIN_FILENO, input + end, capacity - end - 1)) < 0)
        if (errno != EINTR) fail("reading input");
    end += count;
    return count > 0;
}

int wmr_next_line(wmr_text *key, wmr_text *value) {
    char *line, *stop, *tab;
    size_t searched = 0;
    while (!(stop = (char *)memchr(input + start + searched, '\n', end - start - searched))) {
        searched = end - start;
        if (read_more()) continue;
        if (start == end) return 0;
        input[end++] = '\n';
    }
    line = input + start;
    start = stop + 1 - input;
    if (!(tab = (char *)memchr(line, '\t', stop - line))) tab = stop;
    *tab = *stop = '\0';
    key->data = line;
    key->size = tab - line;
    value->data = tab < stop ? tab + 1 : stop;
    value->size = stop - value->data;
    return 1;
}

int wmr_next_value(wmr_text *value) {
    if (!is_waiting && !(is_waiting = wmr_next_line(&next_key, &next_value))) return 0;
    if (!group.data || next_key.size != group.size || memcmp(next_key.data, group.data, group.size)) return 0;
    *value = next_value;
    is_waiting = 0;
    return 1;
}

int wmr_next_key(wmr_text *key) {
    wmr_text unread;
    while (wmr_next_value(&unread)) continue;
    if (!is_waiting) return 0;
    /* Two copies, since the reducer may write on its own. */
    key->size = group.size = next_key.size;
    group.data = resized(group.data, 2 * (group.size + 1));
    key->data = group.data + group.size + 1;
    memcpy(group.data, next_key.data, group.size + 1);
    memcpy(key->data, next_key.data, group.size + 1);
    return 1;
}

static void write_all(const char *data, size_t size) {
    while (size) {
        ssize_t count = write(pairs_descriptor, data, size);
        if (count < 0 && errno != EINTR) fail("writing output");
        if (count > 0) data += count, size -= count;
    }
}

static void flush(void) {
    write_all(output, written);
    written = 0;
}

static inline void write_field(const char *data, size_t size, char ending) {
    if (size >= BLOCK - written) {
        flush();
        write_all(data, size);
    } else {
        memcpy(output + written, data, size);
        written += size;
    }
    output[written++] = ending;
}

void wmr_write_pair(const char *key, size_t key_size, const char *value, size_t value_size) {
    write_field(key, key_size, '\t');
    write_field(value, value_size, '\n');
}

/* mapfold turns each "wmr-frame" into a file and a line. */
static void report_crash(int number) {
    dprintf(STDERR_FILENO, "%s\n", strsignal(number));
#ifdef __GLIBC__
    extern char __executable_start;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    /* After this handler and its caller comes the instruction that failed, and then return addresses. */
    for (int i = 2; i < count; i++)
        dprintf(STDERR_FILENO, "wmr-frame %tx\n", (char *)frames[i] - &__executable_start - (i > 2));
#endif
    raise(number);
}

/* Before the user's own static objects, which may emit or print. */
__attribute__((constructor(101))) static void begin_task(void) {
    static char spare_stack[BLOCK]; /* for when the crash is a stack overflow */
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    static stack_t stack;
    static struct sigaction action;
    stack.ss_sp = spare_stack;
    stack.ss_size = sizeof spare_stack;
    sigaltstack(&stack, NULL);
    action.sa_handler = report_crash;
    action.sa_flags = SA_ONSTACK | SA_RESETHAND;
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) sigaction(crashes[i], &action, NULL);
#ifdef __GLIBC__
    void *frame;
    backtrace(&frame, 1); /* Its first call allocates, which a damaged heap would not survive. */
#endif

    /* What the user prints goes to standard error, so that it cannot be taken for pairs. */
    pairs_descriptor = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IOLBF, 0);
    input = resized(NULL, capacity = BLOCK);
    atexit(flush);
}
