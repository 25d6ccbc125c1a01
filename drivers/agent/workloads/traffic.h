/* Packets of several flows, each with its own IV and associated data. */
#ifndef AGENT_TRAFFIC_H
#define AGENT_TRAFFIC_H

#include "../engines/engine.h"

struct flow {
    struct task task;
    struct session *session;
};

/* Packet n is of flow n, modulo their number. */
struct traffic {
    struct flow *flows;
    size_t flow_count;
    const struct rings *rings;

    struct packet *packets;
    size_t count;
    /* All the packets' outputs, with the gaps between them; and all their tags. */
    uint8_t *outputs, *tags;
    size_t output_bytes;
    uint8_t *own_memory, *headers;
};

/* Opens a session for each of the option `keys`, on the engine that the options name. */
void traffic_open(struct traffic *traffic);
/* Makes `count` packets in place of any before. Their lengths repeat those of `sizes`. */
void traffic_make(struct traffic *traffic, const size_t *sizes, size_t size_count, size_t count,
                  size_t associated_bytes);
/* Runs some of them, as one batch where the engine can. Returns how many had a wrong tag. */
size_t traffic_run(const struct traffic *traffic, size_t first, size_t count);
void traffic_close(struct traffic *traffic);

#endif
