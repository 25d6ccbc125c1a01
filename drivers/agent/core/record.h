/* What the agent says: one JSON object a line on stdout, and its complaints on stderr. */
#ifndef AGENT_RECORD_H
#define AGENT_RECORD_H

#include <stddef.h>
#include <stdint.h>

enum { EXIT_SKIPPED = 3 };

/* Both end the program. `skip` is for work that this machine cannot do. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void skip(const char *format, ...) __attribute__((format(printf, 1, 2)));

void record_text(const char *name, const char *text);
void record_hex(const char *name, const uint8_t *bytes, size_t length);
void record_count(const char *name, uint64_t count);
void record_seconds(const char *name, uint64_t ns);
/* Sorts the times, and records percentiles 0 to 100 in seconds. */
void record_percentiles(const char *name, uint64_t *ns, size_t count);
void record_end(void);

/* Zeroed, aligned to a cache line, and already touched, so that no page fault is timed. */
void *allocate(size_t bytes);

#endif
