/* Finds an engine for a key, lets sessions take turns on it, and serves the algorithms' hooks. */
#include "device.h"

#include <stdlib.h>
#include <string.h>

static const struct accel_ops *const algorithms[] = {
#define ACCEL_ALGORITHM(ops) &ops,
#include "algorithm_table.h"
#undef ACCEL_ALGORITHM
};

/* A session, its algorithm's state and its copy of the key are one allocation. */
struct allocation {
    struct accel_session session;
    max_align_t secrets[];
};

static size_t secret_bytes(const struct accel_session *session)
{
    return session->ops->state_bytes + session->key.length;
}

static void discard(struct accel_session *session)
{
    accel_wipe(session, sizeof(struct allocation) + secret_bytes(session));
    free(session);
}

static enum accel_status open_in_slot(struct accel *device, const struct accel_key *key,
                                      const struct accel_ops *ops, unsigned slot,
                                      struct accel_session **opened)
{
    size_t fixed_bytes = sizeof(struct allocation) + ops->state_bytes;
    struct allocation *allocation =
        key->length > SIZE_MAX - fixed_bytes ? NULL : calloc(1, fixed_bytes + key->length);
    if (!allocation)
        return ACCEL_NO_MEMORY;
    uint8_t *key_copy = (uint8_t *)allocation->secrets + ops->state_bytes;
    if (key->length)
        memcpy(key_copy, key->bytes, key->length);

    struct accel_session *session = &allocation->session;
    session->key = *key;
    session->key.bytes = key_copy;
    session->features = device->engines[slot] >> SHELL_ENGINES_FEATURES_SHIFT;
    session->state = allocation->secrets;
    session->device = device;
    session->ops = ops;
    session->slot = slot;
    enum accel_status status = ops->open(session);
    if (!session->piece_bytes)
        session->piece_bytes = session->block_bytes;
    if (!device->has_rings)
        session->key_slots = 0;
    if (status)
        discard(session);
    else
        *opened = session;
    return status;
}

enum accel_status accel_session_open(struct accel *device, const struct accel_key *key,
                                     struct accel_session **session)
{
    *session = NULL;
    if (key->length && !key->bytes)
        return ACCEL_BAD_ARGUMENT;
    for (size_t i = 0; i < sizeof algorithms / sizeof *algorithms; i++) {
        const struct accel_ops *ops = algorithms[i];
        for (unsigned slot = 0; slot < SHELL_ENGINES_WORDS; slot++) {
            if (ops->algorithm != key->algorithm ||
                ops->engine_id != (device->engines[slot] & SHELL_ENGINES_ID))
                continue;
            enum accel_status status = open_in_slot(device, key, ops, slot, session);
            if (status != ACCEL_UNSUPPORTED)
                return status;
        }
    }
    return ACCEL_UNSUPPORTED;
}

static void activate(struct accel_session *session)
{
    if (session->device->active != session) {
        accel_drain(session->device);
        session->device->active = session;
    }
}

void accel_save(struct accel_session *session)
{
    /* After a short block, the state to come back to has been saved already. */
    if (!session || session->device->owners[session->slot] != session || !session->in_message ||
        !session->ops->save || session->ran_pending)
        return;
    activate(session);
    session->ops->save(session);
    accel_confirm(session->device);
}

enum accel_status accel_session_copy(struct accel_session *session, struct accel_session **copy)
{
    size_t bytes = sizeof(struct allocation) + secret_bytes(session);
    struct allocation *allocation = malloc(bytes);
    *copy = allocation ? &allocation->session : NULL;
    if (!allocation)
        return ACCEL_NO_MEMORY;
    accel_wait(session);
    accel_save(session);
    memcpy(allocation, session, bytes);
    allocation->session.state = allocation->secrets;
    allocation->session.key.bytes = (uint8_t *)allocation->secrets + session->ops->state_bytes;
    allocation->session.was_loaded = false;
    allocation->session.used_key_slots = 0;
    return ACCEL_OK;
}

/* Makes the session the engine's owner, once the last one's state is safe. */
static void take_engine(struct accel_session *session)
{
    struct accel *device = session->device;
    if (device->owners[session->slot] != session)
        accel_save(device->owners[session->slot]);
    activate(session);
    device->owners[session->slot] = session;
    session->was_loaded = true;
    /* Requests use the first key slot. */
    if (device->rings.slot == session->slot)
        device->rings.key_owners[0] = NULL;
}

void accel_claim(struct accel_session *session)
{
    activate(session);
    if (session->status || session->device->owners[session->slot] == session)
        return;
    take_engine(session);
    if (session->ops->load_key)
        session->ops->load_key(session);
    if (session->in_message && session->ops->restore)
        session->ops->restore(session);
    session->ran_pending = false;
}

static void wipe_engine(struct accel_session *session)
{
    const struct accel_ops *ops = session->ops;
    take_engine(session);
    session->status = ACCEL_OK;
    if (ops->wipe) {
        ops->wipe(session);
    } else {
        accel_wipe(session->state, secret_bytes(session));
        accel_wipe(session->iv, sizeof session->iv);
        session->position = session->associated_length = 0;
        if (ops->load_key)
            ops->load_key(session);
        if (ops->restore)
            ops->restore(session);
    }
    accel_drain(session->device);
}

void accel_session_close(struct accel_session *session)
{
    if (!session)
        return;
    struct accel *device = session->device;
    /* Even if another session has had the engine since: its key may have been shorter. */
    if (session->was_loaded) {
        accel_drain(device);
        wipe_engine(session);
        accel_wipe_buffers(device);
        device->owners[session->slot] = NULL;
    }
    if (session->used_key_slots) {
        accel_wipe(session->state, secret_bytes(session));
        accel_wipe_key_slots(session);
        accel_wipe_buffers(device);
    }
    if (device->active == session)
        device->active = NULL;
    discard(session);
}

void accel_send(struct accel_session *session, uint16_t command, const uint8_t *in, size_t length)
{
    size_t sent = 0;
    do {
        struct accel_request *request = accel_next_request(session);
        if (!request)
            return;
        request->command = command;
        request->in_length = accel_min(length - sent, accel_request_bytes(session));
        if (request->in_length)
            memcpy(request->input, in + sent, request->in_length);
        sent += request->in_length;
        accel_enqueue(session, request);
    } while (sent < length);
}

static bool engine_is_ready(struct accel_session *session)
{
    accel_drain(session->device);
    return !session->status;
}

void accel_put_word(struct accel_session *session, uint32_t offset, uint32_t value)
{
    if (engine_is_ready(session))
        accel_write(session->device, session->slot * SHELL_WINDOW_BYTES + offset, value);
}

uint32_t accel_get_word(struct accel_session *session, uint32_t offset)
{
    if (!engine_is_ready(session))
        return 0;
    return accel_read(session->device, session->slot * SHELL_WINDOW_BYTES + offset);
}

void accel_put(struct accel_session *session, uint32_t offset, const uint8_t *bytes, size_t length)
{
    for (uint32_t i = 0; i < length; i += 4)
        accel_put_word(session, offset + i, accel_load_le32(bytes + i));
}

void accel_get(struct accel_session *session, uint32_t offset, uint8_t *bytes, size_t length)
{
    for (uint32_t i = 0; i < length; i += 4)
        accel_store_le32(bytes + i, accel_get_word(session, offset + i));
}
