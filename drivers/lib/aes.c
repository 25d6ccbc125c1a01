/* AES in ECB, CBC, CTR and GCM modes. */
#include <string.h>

#include "aes_registers.h"
#include "algorithm.h"

#define BLOCK_BYTES 16
#define GCM_IV_BYTES 12
/* Counter 1 masks the tag. */
#define GCM_FIRST_COUNTER 2
/* SP 800-38D's limit. Beyond it, the engine's counter would carry into the nonce. */
#define GCM_MAX_BYTES (((UINT64_C(1) << 32) - GCM_FIRST_COUNTER) * BLOCK_BYTES)

static const uint8_t zero_block[BLOCK_BYTES];

static enum accel_status open_mode(struct accel_session *session, uint16_t mode, uint32_t needs)
{
    switch (session->key.length) {
    case 16:
        session->command = AES_COMMAND_KEY_SIZE_128;
        needs |= AES_FEATURE_KEY_128;
        break;
    case 24:
        session->command = AES_COMMAND_KEY_SIZE_192;
        needs |= AES_FEATURE_KEY_192;
        break;
    case 32:
        session->command = AES_COMMAND_KEY_SIZE_256;
        needs |= AES_FEATURE_KEY_256;
        break;
    default:
        return ACCEL_UNSUPPORTED;
    }
    session->command |= mode | (session->key.decrypt ? AES_COMMAND_DECRYPT : 0);
    session->block_bytes = BLOCK_BYTES;
    session->key_slots = (session->features & AES_FEATURE_KEY_SLOTS) >> AES_FEATURE_KEY_SLOTS_SHIFT;
    return (session->features & needs) == needs ? ACCEL_OK : ACCEL_UNSUPPORTED;
}

static uint32_t direction_feature(const struct accel_session *session)
{
    return session->key.decrypt ? AES_FEATURE_DECRYPT : AES_FEATURE_ENCRYPT;
}

static enum accel_status open_ecb(struct accel_session *session)
{
    return open_mode(session, AES_COMMAND_MODE_ECB, direction_feature(session));
}

static enum accel_status open_cbc(struct accel_session *session)
{
    session->iv_bytes = BLOCK_BYTES;
    return open_mode(session, AES_COMMAND_MODE_CBC, direction_feature(session));
}

static enum accel_status open_ctr(struct accel_session *session)
{
    session->iv_bytes = BLOCK_BYTES;
    return open_mode(session, AES_COMMAND_MODE_CTR, AES_FEATURE_ENCRYPT);
}

static enum accel_status open_gcm(struct accel_session *session)
{
    session->iv_bytes = GCM_IV_BYTES;
    session->result_bytes = ACCEL_TAG_BYTES;
    return open_mode(session, AES_COMMAND_MODE_GCM, AES_FEATURE_GCM);
}

static void load_key(struct accel_session *session)
{
    bool makes_hash_key = session->key.algorithm == ACCEL_AES_GCM;

    accel_put(session, AES_KEY, session->key.bytes, session->key.length);
    accel_send(session, session->command | AES_COMMAND_STEP_KEY, zero_block,
               makes_hash_key ? BLOCK_BYTES : 0);
}

/* Adds to the big-endian number in `length` bytes. */
static void add(uint8_t *number, size_t length, uint64_t amount)
{
    while (length--) {
        unsigned sum = number[length] + (unsigned)(amount & 0xff);
        number[length] = (uint8_t)sum;
        amount = (amount >> 8) + (sum >> 8);
    }
}

/* Writes the IV, padded with zeros to a block, plus `blocks`. */
static void put_iv(struct accel_session *session, uint64_t blocks)
{
    uint8_t block[BLOCK_BYTES] = {0};

    memcpy(block, session->iv, session->iv_bytes);
    add(block, sizeof block, blocks);
    accel_put(session, AES_IV, block, sizeof block);
}

static void save_cbc(struct accel_session *session)
{
    accel_get(session, AES_IV, session->iv, BLOCK_BYTES);
}

static void restore_cbc(struct accel_session *session)
{
    put_iv(session, 0);
}

static void restore_ctr(struct accel_session *session)
{
    put_iv(session, session->position / BLOCK_BYTES);
}

static void save_gcm(struct accel_session *session)
{
    accel_get(session, AES_HASH, session->state, BLOCK_BYTES);
}

static void restore_gcm(struct accel_session *session)
{
    put_iv(session, GCM_FIRST_COUNTER + session->position / BLOCK_BYTES);
    accel_put(session, AES_HASH, session->state, BLOCK_BYTES);
}

static void begin_gcm(struct accel_session *session, const uint8_t *associated)
{
    memset(session->state, 0, BLOCK_BYTES);
    restore_gcm(session);
    if (session->associated_length)
        accel_send(session, session->command | AES_COMMAND_STEP_ASSOCIATED, associated,
                   (size_t)session->associated_length);
}

static bool accepts_gcm(const struct accel_session *session, const uint8_t *in, size_t length)
{
    (void)in;
    return length <= GCM_MAX_BYTES - session->position - session->pending_length;
}

static void finish_gcm(struct accel_session *session, uint8_t *tag)
{
    uint8_t bit_lengths[BLOCK_BYTES] = {0};

    add(bit_lengths, 8, 8 * session->associated_length);
    add(bit_lengths + 8, 8, 8 * (session->position + session->pending_length));
    accel_send(session, session->command | AES_COMMAND_STEP_LENGTHS, bit_lengths, BLOCK_BYTES);
    accel_get(session, AES_TAG, tag, ACCEL_TAG_BYTES);
}

static void describe_key(const struct accel_session *session, uint8_t *body)
{
    uint32_t slot = session->key_slot << AES_COMMAND_KEY_SLOT_SHIFT;
    accel_store_le32(body, session->command | slot | AES_COMMAND_STEP_KEY);
    memcpy(body + AES_BODY_IV, session->key.bytes, session->key.length);
}

static void describe(const struct accel_packet *packet, size_t described, uint8_t *body)
{
    const struct accel_session *session = packet->session;
    /* Read first: for all that the compiler knows, a store to `body` changes them. */
    const uint8_t *iv = packet->iv, *associated = packet->associated;
    size_t iv_bytes = session->iv_bytes, left = packet->associated_length - described;
    uint32_t header[] = {
        session->command | session->key_slot << AES_COMMAND_KEY_SLOT_SHIFT |
            (left > BLOCK_BYTES ? AES_COMMAND_STEP_ASSOCIATED : AES_COMMAND_STEP_DATA),
        (uint32_t)(packet->associated_length | packet->length << 16),
    };
    memcpy(body, header, sizeof header);
    /* A copy of constant length needs no call. */
    if (iv_bytes == GCM_IV_BYTES) {
        memcpy(body + AES_BODY_IV, iv, GCM_IV_BYTES);
        body[AES_BODY_IV + BLOCK_BYTES - 1] = GCM_FIRST_COUNTER;
    } else if (iv_bytes) {
        memcpy(body + AES_BODY_IV, iv, BLOCK_BYTES);
    }
    if (left)
        memcpy(body + AES_BODY_ASSOCIATED, associated + described,
               left < BLOCK_BYTES ? left : BLOCK_BYTES);
}

#define TAKES_PACKETS .describe_key = describe_key, .describe = describe

const struct accel_ops accel_aes_ecb = {
    .algorithm = ACCEL_AES_ECB,
    .engine_id = AES_ID,
    .flow = ACCEL_FLOW_BLOCKS,
    .open = open_ecb,
    .load_key = load_key,
    TAKES_PACKETS,
};

const struct accel_ops accel_aes_cbc = {
    .algorithm = ACCEL_AES_CBC,
    .engine_id = AES_ID,
    .flow = ACCEL_FLOW_BLOCKS,
    .open = open_cbc,
    .load_key = load_key,
    TAKES_PACKETS,
    .save = save_cbc,
    .restore = restore_cbc,
};

const struct accel_ops accel_aes_ctr = {
    .algorithm = ACCEL_AES_CTR,
    .engine_id = AES_ID,
    .flow = ACCEL_FLOW_STREAM,
    .open = open_ctr,
    .load_key = load_key,
    TAKES_PACKETS,
    .restore = restore_ctr,
};

const struct accel_ops accel_aes_gcm = {
    .algorithm = ACCEL_AES_GCM,
    .engine_id = AES_ID,
    .flow = ACCEL_FLOW_STREAM,
    .state_bytes = BLOCK_BYTES,
    .open = open_gcm,
    .load_key = load_key,
    TAKES_PACKETS,
    .begin = begin_gcm,
    .save = save_gcm,
    .restore = restore_gcm,
    .finish = finish_gcm,
    .accepts = accepts_gcm,
};
