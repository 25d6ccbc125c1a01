/* ChaCha20, all in hardware or with the final addition and the XOR done here. */
#include "algorithm.h"
#include "chacha20_registers.h"

#define BLOCK_BYTES 64
#define BLOCK_WORDS 16
#define KEY_BYTES 32
#define IV_BYTES 16
/* Where the parts of a block's input are, in words. */
#define KEY_WORD 4
#define COUNTER_WORD 12

static enum accel_status open_split(struct accel_session *session, bool keystream_only)
{
    bool engine_is_keystream_only = session->features & CHACHA20_FEATURE_KEYSTREAM_ONLY;

    if (session->key.length != KEY_BYTES || engine_is_keystream_only != keystream_only)
        return ACCEL_UNSUPPORTED;
    session->block_bytes = BLOCK_BYTES;
    session->iv_bytes = IV_BYTES;
    return ACCEL_OK;
}

static enum accel_status open_complete(struct accel_session *session)
{
    return open_split(session, false);
}

static enum accel_status open_keystream(struct accel_session *session)
{
    return open_split(session, true);
}

static void load_key(struct accel_session *session)
{
    accel_put(session, CHACHA20_KEY, session->key.bytes, KEY_BYTES);
}

/* The IV's first two words count as one number, as in OpenSSL. */
static uint64_t counter_at(const struct accel_session *session, uint64_t position)
{
    uint64_t first =
        (uint64_t)accel_load_le32(session->iv + 4) << 32 | accel_load_le32(session->iv);
    return first + position / BLOCK_BYTES;
}

static void restore(struct accel_session *session)
{
    uint64_t counter = counter_at(session, session->position);

    accel_put_word(session, CHACHA20_IV, (uint32_t)counter);
    accel_put_word(session, CHACHA20_IV + 4, (uint32_t)(counter >> 32));
    accel_put(session, CHACHA20_IV + 8, session->iv + 8, IV_BYTES - 8);
}

static void load_words(uint32_t *words, const uint8_t *bytes, size_t length)
{
    for (size_t i = 0; i < length / 4; i++)
        words[i] = accel_load_le32(bytes + 4 * i);
}

static void finish_block(const uint32_t *restrict input, const uint8_t *restrict in,
                         uint8_t *restrict block)
{
    for (size_t i = 0; i < BLOCK_WORDS; i++) {
        uint32_t keystream = accel_load_le32(block + 4 * i) + input[i];
        accel_store_le32(block + 4 * i, keystream ^ accel_load_le32(in + 4 * i));
    }
}

static void combine(const struct accel_session *session, uint64_t position, const uint8_t *in,
                    uint8_t *blocks, size_t length)
{
    uint32_t input[BLOCK_WORDS];
    uint64_t counter = counter_at(session, position);

    load_words(input, (const uint8_t *)"expand 32-byte k", 4 * KEY_WORD);
    load_words(input + KEY_WORD, session->key.bytes, KEY_BYTES);
    load_words(input + COUNTER_WORD, session->iv, IV_BYTES);
    for (size_t done = 0; done < length; done += BLOCK_BYTES, counter++) {
        input[COUNTER_WORD] = (uint32_t)counter;
        input[COUNTER_WORD + 1] = (uint32_t)(counter >> 32);
        finish_block(input, in + done, blocks + done);
    }
    accel_wipe(input, sizeof input);
}

const struct accel_ops accel_chacha20 = {
    .algorithm = ACCEL_CHACHA20,
    .engine_id = CHACHA20_ID,
    .flow = ACCEL_FLOW_STREAM,
    .open = open_complete,
    .load_key = load_key,
    .restore = restore,
};

const struct accel_ops accel_chacha20_keystream = {
    .algorithm = ACCEL_CHACHA20,
    .engine_id = CHACHA20_ID,
    .flow = ACCEL_FLOW_KEYSTREAM,
    .open = open_keystream,
    .load_key = load_key,
    .restore = restore,
    .combine = combine,
};
