/* One file through an engine into another, in chunks. */
#ifndef AGENT_PIPELINE_H
#define AGENT_PIPELINE_H

#include "../core/task.h"

struct pipeline;

struct pipeline_shape {
    /* A reader and a writer beside the workers, instead of workers that read and write. */
    bool overlapped;
    unsigned workers;
    unsigned depth; /* chunks in flight, when overlapped */
    size_t chunk;
};

/* Sums over runs. The times are on the engine's clock, and are those of the busiest worker. */
struct pipeline_totals {
    uint64_t bytes, cipher_ns, submit_ns;
    /* On the wall clock: the reader's waits for a free slot, and at the end for the writer. */
    uint64_t held_ns;
};

struct pipeline *pipeline_open(const struct task *task, struct pipeline_shape shape,
                               uint64_t input_bytes);
/* From now on, reads take as long as from storage of this many bytes a second. */
void pipeline_slow_reads(struct pipeline *pipeline, uint64_t rate);
/* Returns when the new file `out` is on its storage. A NULL `out` discards the output. */
void pipeline_run(struct pipeline *pipeline, const char *in, const char *out,
                  struct pipeline_totals *totals);
/* Whether the last run's discarded output was as long as the file `path`, and ended as it does. */
bool pipeline_discarded(const struct pipeline *pipeline, const char *path);
void pipeline_close(struct pipeline *pipeline);

#endif
