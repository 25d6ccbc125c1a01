/* A core of the user's. Its adapter knows the steps, so this only tells it of each message. */
#include <string.h>

#include "algorithm.h"
#include "described_registers.h"

#define BEAT_BYTES 16
#define MAX_BLOCK_BYTES 256
#define MAX_BYTES (UINT64_C(1) << 47)

struct foreseen {
    uint64_t length;
    uint8_t tag[ACCEL_MAX_RESULT_BYTES];
};

void accel_foresee(struct accel_session *session, uint64_t length, const uint8_t *tag)
{
    struct foreseen *message = session->state;
    message->length = length;
    if (tag && session->key.decrypt)
        memcpy(message->tag, tag, session->result_bytes);
}

size_t accel_piece_bytes(const struct accel_session *session)
{
    return session->piece_bytes;
}

static enum accel_status open_any(struct accel_session *session)
{
    const struct accel_described *own = session->key.described;
    if (!own || session->key.length > 4 * DESCRIBED_KEY_WORDS ||
        own->iv_bytes > ACCEL_MAX_IV_BYTES || own->result_bytes > ACCEL_MAX_RESULT_BYTES ||
        !own->block_bytes || own->block_bytes > MAX_BLOCK_BYTES)
        return ACCEL_BAD_ARGUMENT;
    session->iv_bytes = own->iv_bytes;
    session->result_bytes = own->result_bytes;
    return ACCEL_OK;
}

static enum accel_status open_cipher(struct accel_session *session)
{
    session->block_bytes = 1;
    session->piece_bytes = session->features & DESCRIBED_FEATURE_WORD_BYTES;
    return open_any(session);
}

static enum accel_status open_digest(struct accel_session *session)
{
    session->block_bytes = BEAT_BYTES;
    return open_any(session);
}

/* Fills the last word with zeros. */
static void put_bytes(struct accel_session *session, uint32_t offset, const uint8_t *bytes,
                      size_t length)
{
    uint8_t last[4] = {0};
    size_t whole = length - length % 4;
    accel_put(session, offset, bytes, whole);
    if (whole < length) {
        memcpy(last, bytes + whole, length - whole);
        accel_put(session, offset + (uint32_t)whole, last, sizeof last);
        accel_wipe(last, sizeof last);
    }
}

static void wipe(struct accel_session *session)
{
    accel_put_word(session, DESCRIBED_KEY, 0);
}

static void load_key(struct accel_session *session)
{
    if (session->key.length)
        put_bytes(session, DESCRIBED_KEY, session->key.bytes, session->key.length);
    else
        wipe(session);
}

/* FIPS 180-4, section 5.1, and FIPS 202, section B.2. */
static size_t padding_bytes(const struct accel_described *own, uint64_t length)
{
    if (own->padding == ACCEL_PADDING_NONE)
        return 0;
    size_t least = own->padding == ACCEL_PADDING_SHA2 ? 1 + own->block_bytes / 8 : 1;
    size_t over = (size_t)((length + least) % own->block_bytes);
    return least + (over ? own->block_bytes - over : 0);
}

static void begin(struct accel_session *session, const uint8_t *associated)
{
    const struct foreseen *message = session->state;
    const struct accel_described *own = session->key.described;
    if (session->associated_length > DESCRIBED_BEGIN_ASSOCIATED || message->length > MAX_BYTES) {
        session->status = ACCEL_BAD_ARGUMENT;
        return;
    }
    uint64_t length = message->length + padding_bytes(own, message->length);
    put_bytes(session, DESCRIBED_IV, session->iv, session->iv_bytes);
    if (session->key.decrypt)
        put_bytes(session, DESCRIBED_TAG, message->tag, session->result_bytes);
    accel_put_word(session, DESCRIBED_LENGTH, (uint32_t)length);
    if (length >> 32)
        accel_put_word(session, DESCRIBED_LENGTH + 4, (uint32_t)(length >> 32));
    accel_put_word(session, DESCRIBED_BEGIN,
                   (uint32_t)session->associated_length |
                       own->number << DESCRIBED_BEGIN_ALGORITHM_SHIFT |
                       (session->key.decrypt ? DESCRIBED_BEGIN_DECRYPT : 0));
    if (session->associated_length || !length)
        accel_send(session, 0, associated, (size_t)session->associated_length);
}

/* The core's state cannot be saved, so a message that lost the engine cannot go on. */
static void restore(struct accel_session *session)
{
    session->status = ACCEL_UNSUPPORTED;
}

static uint64_t bytes_left(const struct accel_session *session)
{
    const struct foreseen *message = session->state;
    return message->length - session->position - session->pending_length;
}

static bool accepts_text(const struct accel_session *session, const uint8_t *in, size_t length)
{
    (void)in;
    uint64_t left = bytes_left(session);
    return length == left || (length < left && length % session->piece_bytes == 0);
}

static bool accepts_any(const struct accel_session *session, const uint8_t *in, size_t length)
{
    (void)in;
    return length <= bytes_left(session);
}

static void finish_cipher(struct accel_session *session, uint8_t *result)
{
    if (bytes_left(session) && !session->status)
        session->status = ACCEL_BAD_ARGUMENT;
    /* Whole words: `result` has room for the longest. */
    accel_get(session, DESCRIBED_RESULT, result, (session->result_bytes + 3) / 4 * 4);
}

static void finish_digest(struct accel_session *session, uint8_t *digest)
{
    const struct accel_described *own = session->key.described;
    uint64_t length = session->position + session->pending_length;
    size_t used = session->pending_length, end = used + padding_bytes(own, length);
    uint8_t tail[BEAT_BYTES + 2 * MAX_BLOCK_BYTES];

    memset(tail, 0, end);
    memcpy(tail, session->pending, used);
    if (own->padding == ACCEL_PADDING_SHA2) {
        tail[used] = 0x80;
        for (size_t i = 0; i < 8 && i < own->block_bytes / 8; i++)
            tail[end - 1 - i] = (uint8_t)(8 * length >> 8 * i);
    } else if (own->padding == ACCEL_PADDING_SHA3) {
        tail[used] = 0x06;
        tail[end - 1] |= 0x80;
    }
    if (end)
        accel_send(session, 0, tail, end);
    accel_wipe(tail, end);
    finish_cipher(session, digest);
}

#define DESCRIBED_OPS                                                                              \
    .engine_id = DESCRIBED_ID, .state_bytes = sizeof(struct foreseen), .load_key = load_key,       \
    .begin = begin, .restore = restore, .wipe = wipe

const struct accel_ops accel_described_cipher = {
    DESCRIBED_OPS,
    .algorithm = ACCEL_DESCRIBED_CIPHER,
    .flow = ACCEL_FLOW_BLOCKS,
    .open = open_cipher,
    .accepts = accepts_text,
    .finish = finish_cipher,
};

const struct accel_ops accel_described_digest = {
    DESCRIBED_OPS,
    .algorithm = ACCEL_DESCRIBED_DIGEST,
    .flow = ACCEL_FLOW_DIGEST,
    .open = open_digest,
    .accepts = accepts_any,
    .finish = finish_digest,
};
