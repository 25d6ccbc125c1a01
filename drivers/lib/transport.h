/* All that the driver needs from the world: registers, DMA memory, an interrupt and a clock. */
#ifndef ACCEL_TRANSPORT_H
#define ACCEL_TRANSPORT_H

#include "accel.h"

/* A transport embeds this as its first member. */
struct accel_transport {
    uint32_t clock_hz; /* the fabric's, by which timeouts are set */

    /* Contiguous and aligned to a page; at least 32 KiB. NULL will do for a design without DMA. */
    uint8_t *memory;
    size_t memory_bytes;
    uint64_t bus_address; /* where the device sees it */
    bool is_uncached;     /* the CPU goes past its caches to it */

    /* By byte offset, in program order. */
    uint32_t (*read)(struct accel_transport *transport, uint32_t offset);
    void (*write)(struct accel_transport *transport, uint32_t offset, uint32_t value);

    /*
     * Hands a part of `memory` to the device or back, cleaning or invalidating caches. `filled` is
     * false where the device is to write that part, and not to read it.
     */
    void (*to_device)(struct accel_transport *transport, size_t offset, size_t length, bool filled);
    void (*to_cpu)(struct accel_transport *transport, size_t offset, size_t length);
    /* What is left of those two for a coherent design: a barrier. */
    void (*order)(struct accel_transport *transport);

    /* Sleeps until the interrupt line is high, or for `timeout_ns`. It may return early. */
    void (*wait)(struct accel_transport *transport, uint64_t timeout_ns);
    bool polls; /* so `wait` returns at once */
    uint64_t (*now_ns)(const struct accel_transport *transport);

    void (*close)(struct accel_transport *transport);

    /* NULL unless processes share the device. `lock` says whether another has had it meanwhile. */
    bool (*lock)(struct accel_transport *transport);
    void (*unlock)(struct accel_transport *transport);

    const char *memory_kind; /* for the results; NULL in a simulation */
};

#endif
