#include "record.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool record_open;

static _Noreturn void end(int status, const char *format, va_list arguments)
{
    /* In one write, since a server and its clients may both complain. */
    char reason[1024];
    vsnprintf(reason, sizeof reason, format, arguments);
    fprintf(stderr, "agent: %s\n", reason);
    /* Not exit(): half a record must stay unflushed, and other threads may be inside OpenSSL. */
    _Exit(status);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end(EXIT_FAILURE, format, arguments);
}

void skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end(EXIT_SKIPPED, format, arguments);
}

static void start_field(const char *name)
{
    printf("%s\"%s\": ", record_open ? ", " : "{", name);
    record_open = true;
}

void record_text(const char *name, const char *text)
{
    start_field(name);
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    putchar('"');
}

void record_hex(const char *name, const uint8_t *bytes, size_t length)
{
    start_field(name);
    putchar('"');
    for (size_t i = 0; i < length; i++)
        printf("%02x", bytes[i]);
    putchar('"');
}

void record_count(const char *name, uint64_t count)
{
    start_field(name);
    printf("%" PRIu64, count);
}

void record_seconds(const char *name, uint64_t ns)
{
    start_field(name);
    printf("%" PRIu64 "e-9", ns);
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void record_percentiles(const char *name, uint64_t *ns, size_t count)
{
    qsort(ns, count, sizeof *ns, ascending);
    start_field(name);
    for (size_t percent = 0; percent <= 100; percent++) {
        /* Nearest rank, so every percentile is a time that occurred. */
        size_t rank = (percent * count + 99) / 100;
        printf("%s%" PRIu64 "e-9", percent ? ", " : "[", ns[rank ? rank - 1 : 0]);
    }
    putchar(']');
}

void record_end(void)
{
    if (record_open)
        puts("}");
    record_open = false;
}

void *allocate(size_t bytes)
{
    void *memory;
    if (posix_memalign(&memory, 64, bytes ? bytes : 1))
        fail("there is no memory for %zu bytes. Use a smaller size, chunk or depth.", bytes);
    return memset(memory, 0, bytes);
}
