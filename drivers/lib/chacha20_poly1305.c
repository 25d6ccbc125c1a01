/* The AEAD of RFC 8439, section 2.8. */
#include "algorithm.h"
#include "chapoly_registers.h"

#define BLOCK_BYTES 64
#define KEY_BYTES 32
#define NONCE_BYTES 12
#define ACCUMULATOR_BYTES (4 * CHAPOLY_ACCUMULATOR_WORDS)
/* Block 0 makes the one-time key. Beyond this, the engine's counter would carry into the nonce. */
#define MAX_BYTES ((uint64_t)UINT32_MAX * BLOCK_BYTES)

static enum accel_status open_aead(struct accel_session *session)
{
    if (session->key.length != KEY_BYTES)
        return ACCEL_UNSUPPORTED;
    session->command = CHAPOLY_COMMAND_STEP_TEXT;
    if (session->key.decrypt)
        session->command |= CHAPOLY_COMMAND_DECRYPT;
    session->block_bytes = BLOCK_BYTES;
    session->iv_bytes = NONCE_BYTES;
    session->result_bytes = ACCEL_TAG_BYTES;
    return ACCEL_OK;
}

static void load_key(struct accel_session *session)
{
    accel_put(session, CHAPOLY_KEY, session->key.bytes, KEY_BYTES);
}

/* Leaves the counter at 1, where the text starts. */
static void derive_one_time_key(struct accel_session *session)
{
    accel_put_word(session, CHAPOLY_IV, 0);
    accel_put(session, CHAPOLY_IV + 4, session->iv, NONCE_BYTES);
    accel_send(session, CHAPOLY_COMMAND_STEP_DERIVE, NULL, 0);
}

static void begin(struct accel_session *session, const uint8_t *associated)
{
    derive_one_time_key(session);
    if (session->associated_length)
        accel_send(session, CHAPOLY_COMMAND_STEP_ASSOCIATED, associated,
                   (size_t)session->associated_length);
}

static void save(struct accel_session *session)
{
    accel_get(session, CHAPOLY_ACCUMULATOR, session->state, ACCUMULATOR_BYTES);
}

/* The one-time key cannot be read, so it is made again. */
static void restore(struct accel_session *session)
{
    derive_one_time_key(session);
    accel_put_word(session, CHAPOLY_IV, (uint32_t)(1 + session->position / BLOCK_BYTES));
    accel_put(session, CHAPOLY_ACCUMULATOR, session->state, ACCUMULATOR_BYTES);
}

static bool accepts(const struct accel_session *session, const uint8_t *in, size_t length)
{
    (void)in;
    return length <= MAX_BYTES - session->position - session->pending_length;
}

static void store_le64(uint8_t *bytes, uint64_t value)
{
    accel_store_le32(bytes, (uint32_t)value);
    accel_store_le32(bytes + 4, (uint32_t)(value >> 32));
}

static void finish(struct accel_session *session, uint8_t *tag)
{
    uint8_t lengths[16];

    store_le64(lengths, session->associated_length);
    store_le64(lengths + 8, session->position + session->pending_length);
    accel_send(session, CHAPOLY_COMMAND_STEP_LENGTHS, lengths, sizeof lengths);
    accel_get(session, CHAPOLY_TAG, tag, ACCEL_TAG_BYTES);
}

const struct accel_ops accel_chacha20_poly1305 = {
    .algorithm = ACCEL_CHACHA20_POLY1305,
    .engine_id = CHAPOLY_ID,
    .flow = ACCEL_FLOW_STREAM,
    .state_bytes = ACCUMULATOR_BYTES,
    .open = open_aead,
    .load_key = load_key,
    .begin = begin,
    .save = save,
    .restore = restore,
    .finish = finish,
    .accepts = accepts,
};
