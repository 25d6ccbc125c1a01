/* What the generic files of the driver share. Callers and algorithms do not see it. */
#ifndef ACCEL_DEVICE_H
#define ACCEL_DEVICE_H

#include "algorithm.h"
#include "shell_registers.h"
#include "transport.h"

/* A place in the queue, with its own two buffers of `buffer_bytes`. */
struct accel_request {
    uint8_t *input, *output;
    /* The bytes of `output` that no cache holds a newer copy of. */
    size_t clean_bytes;

    uint16_t command;
    size_t in_length, out_length;
    bool to_sink;

    /* The caller gets `wanted` bytes of the output, after `skip` that it has had before. */
    uint8_t *destination;
    size_t skip, wanted;
    uint64_t position; /* of the first byte, in the message */
};

#define ACCEL_MAX_KEY_SLOTS 16
#define ACCEL_DESCRIPTORS_BYTES (SHELL_RING_ENTRIES * SHELL_DESCRIPTOR_BYTES)
#define ACCEL_RINGS_BYTES (ACCEL_DESCRIPTORS_BYTES + SHELL_RING_ENTRIES * SHELL_COMPLETION_BYTES)

/* The rings are at the start of the transport's memory. */
struct accel_rings {
    unsigned slot;    /* of the engine that they feed, or 0 until they are set up */
    unsigned written; /* descriptors, since the last halt */
    struct accel_session *key_owners[ACCEL_MAX_KEY_SLOTS];
    unsigned next_key_slot;
};

struct accel {
    struct accel_transport *transport;
    uint64_t build_hash;
    uint32_t cycle_ns; /* rounded up */
    bool has_dma, has_rings, is_coherent, wide_addresses;
    uint32_t engines[SHELL_ENGINES_WORDS];

    /* For each slot, the session whose key and state the engine holds. */
    struct accel_session *owners[SHELL_ENGINES_WORDS];
    /* The requests in flight are all this session's. */
    struct accel_session *active;

    uint8_t *buffers;
    size_t buffer_bytes;
    size_t used_bytes; /* the most that any buffer has held since they were wiped */
    struct accel_request queue[SHELL_QUEUE_DEPTH];
    unsigned oldest, in_flight;

    struct accel_rings rings;
    /* At the end of the transport's memory. */
    size_t lent_bytes;
};

static inline uint32_t accel_read(const struct accel *device, uint32_t offset)
{
    return device->transport->read(device->transport, offset);
}

static inline void accel_write(const struct accel *device, uint32_t offset, uint32_t value)
{
    device->transport->write(device->transport, offset, value);
}

static inline void accel_write_address(const struct accel *device, uint32_t offset, size_t place)
{
    uint64_t address = device->transport->bus_address + place;
    accel_write(device, offset, (uint32_t)address);
    if (device->wide_addresses)
        accel_write(device, offset + 4, (uint32_t)(address >> 32));
}

static inline void accel_to_device(const struct accel *device, size_t place, size_t length,
                                   bool filled)
{
    if (device->is_coherent)
        device->transport->order(device->transport);
    else
        device->transport->to_device(device->transport, place, length, filled);
}

static inline void accel_to_cpu(const struct accel *device, size_t place, size_t length)
{
    if (device->is_coherent)
        device->transport->order(device->transport);
    else
        device->transport->to_cpu(device->transport, place, length);
}

/* Where a buffer is in the transport's memory. */
static inline size_t accel_place_of(const struct accel *device, const uint8_t *buffer)
{
    return (uintptr_t)buffer - (uintptr_t)device->transport->memory;
}

static inline size_t accel_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t accel_round_up(size_t length, size_t unit)
{
    return (length + unit - 1) / unit * unit;
}

/* The most whole pieces that fit in a request, in bytes. */
static inline size_t accel_request_bytes(const struct accel_session *session)
{
    size_t room = session->device->buffer_bytes;
    return room - room % session->piece_bytes;
}

/*
 * queue.c. When the hardware fails, these restart it, and leave the cause in the status of each
 * session that lost work by it.
 */

/* Drops every request and resets the engines. */
enum accel_status accel_restart(struct accel *device);
/* Waits for a free place, and returns it blank. NULL if the session has failed. */
struct accel_request *accel_next_request(struct accel_session *session);
void accel_enqueue(struct accel_session *session, struct accel_request *request);
/* Waits for every request in flight, and delivers their output. */
enum accel_status accel_drain(struct accel *device);
/* Rings the doorbell, and waits until the rings are empty. */
enum accel_status accel_drain_rings(struct accel *device);
/* Makes sure that no reset has spoilt what was just read from an engine's registers. */
void accel_confirm(struct accel *device);
/* Notes how much of each buffer will have to be wiped. */
void accel_use_buffers(struct accel *device, size_t length);
void accel_wipe_buffers(struct accel *device);

/* session.c: puts the session's key in its engine and, in mid-message, its state. */
void accel_claim(struct accel_session *session);
/* Fetches what its engine holds of the session's message, if anything. NULL will do. */
void accel_save(struct accel_session *session);

/* message.c */
bool accel_tags_match(const uint8_t *a, const uint8_t *b, size_t length);

/* rings.c. As accel_run_packets(), for buffers from `first` on in the transport's memory. */
enum accel_status accel_run_within(struct accel *device, size_t first, struct accel_packet *packets,
                                   size_t count);
/* Overwrites the session's key in every key slot that has held it. Its own copy is zero by now. */
void accel_wipe_key_slots(struct accel_session *session);

#endif
