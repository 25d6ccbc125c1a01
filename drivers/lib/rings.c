/* Runs batches of packets through the descriptor and completion rings. */
#include "device.h"

#include <string.h>

/* Buffers that follow one another, and so share a sync. */
struct span {
    size_t start, end;
};

enum sync { TO_BE_READ, TO_BE_WRITTEN, WAS_WRITTEN };

/* Where the packets' buffers may be. */
struct range {
    uintptr_t start;
    size_t length;
};

/* What one doorbell hands over. */
struct batch {
    struct accel *device;
    /* Copies that spare each packet some loads: the rings, and how far the DMA's view is from ours.
     */
    uint8_t *rings;
    uint64_t to_bus;
    unsigned first, end; /* its descriptors' numbers */
    struct span in, out;
    bool has_keys;
    /* For each packet, its last descriptor's place in the ring. */
    uint8_t last_of[SHELL_RING_ENTRIES];
};

static inline void sync_span(const struct accel *device, struct span *span, enum sync sync)
{
    if (span->end > span->start && sync == WAS_WRITTEN)
        accel_to_cpu(device, span->start, span->end - span->start);
    else if (span->end > span->start)
        accel_to_device(device, span->start, span->end - span->start, sync == TO_BE_READ);
    span->start = span->end;
}

static void add_buffer(const struct accel *device, struct span *span, const uint8_t *buffer,
                       size_t length, enum sync sync)
{
    size_t place = accel_place_of(device, buffer);
    if (place != span->end) {
        sync_span(device, span, sync);
        span->start = place;
    }
    span->end = place + accel_round_up(length, ACCEL_PACKET_ALIGNMENT);
}

/* The batch's entries in one of the two rings, which may wrap. */
static void sync_entries(const struct batch *batch, size_t ring, size_t entry_bytes, enum sync sync)
{
    if (batch->device->is_coherent) {
        batch->device->transport->order(batch->device->transport);
        return;
    }
    size_t first = batch->first % SHELL_RING_ENTRIES;
    size_t end = first + (batch->end - batch->first);
    size_t before_wrap = accel_min(end, SHELL_RING_ENTRIES);
    struct span tail = {ring + first * entry_bytes, ring + before_wrap * entry_bytes};
    struct span head = {ring, ring + (end - before_wrap) * entry_bytes};
    sync_span(batch->device, &tail, sync);
    sync_span(batch->device, &head, sync);
}

static uint8_t *descriptor_at(const struct batch *batch, unsigned number)
{
    return batch->rings + number % SHELL_RING_ENTRIES * SHELL_DESCRIPTOR_BYTES;
}

/* Fills the next descriptor's head, and returns its body, all zeros. */
static inline uint8_t *add_descriptor(struct batch *batch, const uint8_t *in, const uint8_t *out,
                                      size_t length)
{
    unsigned number = batch->end++;
    uint64_t stamp = SHELL_DESCRIPTOR_VALID | number % (2 * SHELL_RING_ENTRIES);
    uint64_t to_bus = batch->to_bus;
    /* Every target is little-endian. */
    uint64_t *words = (uint64_t *)descriptor_at(batch, number);
    words[0] = (to_bus + (uintptr_t)in) | (uint64_t)length << SHELL_RING_ADDRESS_BITS;
    words[1] = (to_bus + (uintptr_t)out) | stamp << SHELL_RING_ADDRESS_BITS;
    words[2] = words[3] = words[4] = words[5] = words[6] = words[7] = 0;
    return (uint8_t *)words + SHELL_DESCRIPTOR_HEAD_BYTES;
}

static uint8_t *add_empty_descriptor(struct batch *batch)
{
    const uint8_t *anywhere = batch->rings + ACCEL_RINGS_BYTES;
    return add_descriptor(batch, anywhere, anywhere, 0);
}

static void add_key(struct batch *batch, struct accel_session *session, unsigned key_slot)
{
    batch->device->rings.key_owners[key_slot] = session;
    batch->has_keys = true;
    session->key_slot = key_slot;
    session->used_key_slots |= 1u << key_slot;
    session->ops->describe_key(session, add_empty_descriptor(batch));
}

/* False if the ring has no room for its key and for all but the last of its associated data. */
static bool add_before(struct batch *batch, const struct accel_packet *packet)
{
    struct accel_rings *rings = &batch->device->rings;
    struct accel_session *session = packet->session;
    bool lacks_key = rings->key_owners[session->key_slot] != session;
    size_t length = packet->associated_length;
    size_t parts = length ? (length - 1) / ACCEL_INLINE_ASSOCIATED_BYTES : 0;
    if (batch->end - batch->first + lacks_key + parts >= SHELL_RING_ENTRIES ||
        session->slot != rings->slot)
        return false;
    /* The slots are taken in turn. The engine goes in order, so one that is in use will do. */
    if (lacks_key)
        add_key(batch, session, rings->next_key_slot++ & (session->key_slots - 1));
    for (size_t part = 0; part < parts; part++)
        session->ops->describe(packet, part * ACCEL_INLINE_ASSOCIATED_BYTES,
                               add_empty_descriptor(batch));
    return true;
}

static void add_packet(struct batch *batch, const struct accel_packet *packet)
{
    struct accel *device = batch->device;
    size_t length = packet->associated_length;
    size_t described = length ? (length - 1) & -ACCEL_INLINE_ASSOCIATED_BYTES : 0;
    uint8_t *body = add_descriptor(batch, packet->in, packet->out, packet->length);
    packet->session->ops->describe(packet, described, body);

    if (device->is_coherent)
        return;
    add_buffer(device, &batch->in, packet->in, packet->length, TO_BE_READ);
    /* A dirty cache line would later be written over the DMA's bytes. */
    if (packet->out != packet->in)
        add_buffer(device, &batch->out, packet->out, packet->length, TO_BE_WRITTEN);
}

static void wipe_rings(const struct accel *device)
{
    accel_wipe(device->transport->memory, ACCEL_RINGS_BYTES);
    accel_to_device(device, 0, ACCEL_RINGS_BYTES, true);
}

/* Gives the rings the engine, whose key and state a message in progress must then get back. */
static void take_engine(struct accel *device, unsigned slot)
{
    if (device->in_flight)
        accel_drain(device);
    if (device->owners[slot])
        accel_save(device->owners[slot]);
    device->owners[slot] = device->active = NULL;
    if (device->rings.slot == slot)
        return;
    device->rings = (struct accel_rings){.slot = slot, .written = device->rings.written};
    /* A user that was killed may have left a key here, or a dirty line. */
    wipe_rings(device);
    accel_write_address(device, SHELL_RING_BASE, 0);
    accel_write_address(device, SHELL_RING_FIRST, ACCEL_RINGS_BYTES);
    /* The end may be just beyond the design's addresses. */
    uint64_t end = device->transport->bus_address + device->transport->memory_bytes;
    accel_write(device, SHELL_RING_END, (uint32_t)end);
    accel_write(device, SHELL_RING_END + 4, (uint32_t)(end >> 32));
    accel_write(device, SHELL_RING_SLOT, slot);
}

static void begin_batch(struct batch *batch, struct accel *device, unsigned slot)
{
    take_engine(device, slot);
    batch->device = device;
    batch->rings = device->transport->memory;
    batch->to_bus = device->transport->bus_address - (uintptr_t)batch->rings;
    batch->first = batch->end = device->rings.written;
    batch->in = batch->out = (struct span){0};
    batch->has_keys = false;
}

static enum accel_status run_batch(struct batch *batch)
{
    struct accel *device = batch->device;
    sync_span(device, &batch->in, TO_BE_READ);
    sync_span(device, &batch->out, TO_BE_WRITTEN);
    sync_entries(batch, 0, SHELL_DESCRIPTOR_BYTES, TO_BE_READ);
    device->rings.written = batch->end;
    enum accel_status status = accel_drain_rings(device);
    if (status) {
        wipe_rings(device);
    } else if (batch->has_keys) {
        for (unsigned number = batch->first; number != batch->end; number++)
            accel_wipe(descriptor_at(batch, number), SHELL_DESCRIPTOR_BYTES);
        sync_entries(batch, 0, SHELL_DESCRIPTOR_BYTES, TO_BE_READ);
    }
    return status;
}

static void finish_packet(const uint8_t *tag, struct accel_packet *packet)
{
    const struct accel_session *session = packet->session;
    if (!session->result_bytes)
        return;
    if (!session->key.decrypt) {
        memcpy(packet->tag, tag, ACCEL_TAG_BYTES);
    } else if (!accel_tags_match(packet->tag, tag, ACCEL_TAG_BYTES)) {
        packet->status = ACCEL_BAD_TAG;
        accel_wipe(packet->out, packet->length);
    }
}

static void finish_batch(struct batch *batch, struct accel_packet *packets, size_t count)
{
    const struct accel *device = batch->device;
    for (size_t i = 0; i < count && !device->is_coherent; i++)
        if (!packets[i].status)
            add_buffer(device, &batch->out, packets[i].out, packets[i].length, WAS_WRITTEN);
    sync_span(device, &batch->out, WAS_WRITTEN);
    sync_entries(batch, ACCEL_DESCRIPTORS_BYTES, SHELL_COMPLETION_BYTES, WAS_WRITTEN);
    const uint8_t *completions = batch->rings + ACCEL_DESCRIPTORS_BYTES;
    for (size_t i = 0; i < count; i++)
        if (!packets[i].status)
            finish_packet(completions + batch->last_of[i] * SHELL_COMPLETION_BYTES, &packets[i]);
}

bool accel_has_rings(const struct accel_session *session)
{
    return session->key_slots;
}

static inline enum accel_status check(const struct accel *device, struct range range,
                                      const struct accel_packet *packet)
{
    const struct accel_session *session = packet->session;
    if (!session->key_slots)
        return ACCEL_UNSUPPORTED;
    size_t in = (uintptr_t)packet->in - range.start, out = (uintptr_t)packet->out - range.start;
    size_t length = packet->length, associated = packet->associated_length;
    bool fits = (in | out) % ACCEL_PACKET_ALIGNMENT == 0 && length <= range.length &&
                in <= range.length - length && out <= range.length - length &&
                length <= ACCEL_MAX_PACKET_BYTES;
    bool suits = session->result_bytes
                     ? packet->tag && associated <= ACCEL_MAX_PACKET_ASSOCIATED_BYTES &&
                           (packet->associated || !associated)
                     : !associated && (session->ops->flow != ACCEL_FLOW_BLOCKS ||
                                       (length & (session->block_bytes - 1)) == 0);
    return fits && suits && (packet->iv || !session->iv_bytes) && session->device == device
               ? ACCEL_OK
               : ACCEL_BAD_ARGUMENT;
}

/* Takes packets until the ring is full, or one is for another engine. Returns how many. */
static size_t fill(struct batch *batch, struct range range, struct accel_packet *packets,
                   size_t count)
{
    const struct accel *device = batch->device;
    size_t taken = 0;
    for (count = accel_min(count, SHELL_RING_ENTRIES); taken < count; taken++) {
        struct accel_packet *packet = &packets[taken];
        if ((packet->status = check(device, range, packet)))
            continue;
        bool is_plain = device->rings.key_owners[packet->session->key_slot] == packet->session &&
                        packet->associated_length <= ACCEL_INLINE_ASSOCIATED_BYTES;
        if (is_plain ? batch->end - batch->first == SHELL_RING_ENTRIES : !add_before(batch, packet))
            break;
        batch->last_of[taken] = batch->end % SHELL_RING_ENTRIES;
        add_packet(batch, packet);
    }
    return taken;
}

enum accel_status accel_run_within(struct accel *device, size_t first, struct accel_packet *packets,
                                   size_t count)
{
    const struct accel_transport *transport = device->transport;
    struct range range = {(uintptr_t)transport->memory + first, transport->memory_bytes - first};
    for (size_t done = 0; done < count;) {
        if (!packets[done].session->key_slots) {
            packets[done++].status = ACCEL_UNSUPPORTED;
            continue;
        }
        struct batch batch;
        begin_batch(&batch, device, packets[done].session->slot);
        size_t taken = fill(&batch, range, packets + done, count - done);
        enum accel_status status = run_batch(&batch);
        if (status) {
            for (; done < count; done++)
                packets[done].status = status;
            return status;
        }
        finish_batch(&batch, packets + done, taken);
        done += taken;
    }
    return ACCEL_OK;
}

enum accel_status accel_run_packets(struct accel *device, struct accel_packet *packets,
                                    size_t count)
{
    size_t first = device->transport->memory_bytes - device->lent_bytes;
    return accel_run_within(device, first, packets, count);
}

void accel_wipe_key_slots(struct accel_session *session)
{
    struct accel *device = session->device;
    struct batch batch;
    begin_batch(&batch, device, session->slot);
    /* Even where another key has come since: it may have been shorter. */
    for (unsigned key_slot = 0; key_slot < session->key_slots; key_slot++) {
        if (session->used_key_slots >> key_slot & 1) {
            add_key(&batch, session, key_slot);
            device->rings.key_owners[key_slot] = NULL;
        }
    }
    run_batch(&batch);
    /* The completions hold the tags that forged packets should have had. */
    wipe_rings(device);
}
