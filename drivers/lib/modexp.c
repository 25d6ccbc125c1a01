/*
 * Modular exponentiation. The two Montgomery constants are worked out here, once for each key. The
 * modulus may be a secret prime, so nothing branches on more than its length in bits.
 */
#include "algorithm.h"
#include "modexp_registers.h"

#define MAX_WORDS MODEXP_MODULUS_WORDS
#define BEAT_BYTES 16
#define DIGIT_BITS 16

/* The numbers are little-endian, as the registers are. */
struct modexp_state {
    uint32_t modulus[MAX_WORDS];
    uint32_t exponent[MAX_WORDS];
    uint32_t r_squared[MAX_WORDS];
    uint32_t inverse;
};

static void load_number(uint32_t *words, const uint8_t *big_endian, size_t length)
{
    for (size_t i = 0; i < length; i++)
        words[i / 4] |= (uint32_t)big_endian[length - 1 - i] << 8 * (i % 4);
}

/* -1 / odd, modulo 2^16. An odd number is its own inverse to 3 bits, and each step doubles that. */
static uint32_t negated_inverse(uint32_t odd)
{
    uint32_t inverse = odd;

    for (int bits = 3; bits < DIGIT_BITS; bits *= 2)
        inverse *= 2 - odd * inverse;
    return -inverse & 0xffff;
}

/* Takes the modulus away, unless that would make {overflow, number} negative. */
static void reduce_once(uint32_t *number, uint32_t overflow, const uint32_t *modulus, size_t words)
{
    uint32_t borrow = 0;

    for (size_t i = 0; i < words; i++)
        borrow = (uint32_t)(((uint64_t)number[i] - modulus[i] - borrow) >> 63);
    uint32_t mask = -(overflow | (borrow ^ 1));
    borrow = 0;
    for (size_t i = 0; i < words; i++) {
        uint64_t difference = (uint64_t)number[i] - (modulus[i] & mask) - borrow;
        number[i] = (uint32_t)difference;
        borrow = (uint32_t)(difference >> 63);
    }
}

/* Sets `number`, which is zero, to 2^power: by doubling, from the modulus's highest bit. */
static void power_of_two(uint32_t *number, size_t power, const uint32_t *modulus, size_t words)
{
    size_t bit = 32 * words - 1;

    while (!(modulus[bit / 32] >> bit % 32))
        bit--;
    number[bit / 32] = UINT32_C(1) << bit % 32;
    reduce_once(number, 0, modulus, words);
    for (; bit < power; bit++) {
        uint32_t carry = 0;
        for (size_t i = 0; i < words; i++) {
            uint32_t word = number[i];
            number[i] = word << 1 | carry;
            carry = word >> 31;
        }
        reduce_once(number, carry, modulus, words);
    }
}

static enum accel_status open_modexp(struct accel_session *session)
{
    struct modexp_state *state = session->state;
    size_t length = session->key.length / 2;
    uint32_t stages = (session->features & MODEXP_FEATURE_STAGES) >> MODEXP_FEATURE_STAGES_SHIFT;
    size_t longest =
        (session->features & MODEXP_FEATURE_MAX_BYTES) >> MODEXP_FEATURE_MAX_BYTES_SHIFT;

    if (!length || session->key.length % (2 * BEAT_BYTES) || length > longest ||
        length > sizeof state->modulus || !stages)
        return ACCEL_UNSUPPORTED;
    if (session->key.bytes[length - 1] % 2 == 0)
        return ACCEL_BAD_ARGUMENT;

    uint32_t bits = 8 * (uint32_t)length, digits = bits / DIGIT_BITS;
    uint32_t passes = digits / stages + 1;
    load_number(state->modulus, session->key.bytes, length);
    load_number(state->exponent, session->key.bytes + length, length);
    state->inverse = negated_inverse(state->modulus[0]);
    power_of_two(state->r_squared, 2 * DIGIT_BITS * stages * passes, state->modulus, length / 4);

    session->block_bytes = length;
    /* An upper bound: under two multiplications a bit, and no pass overlapping the next. */
    session->quiet_cycles = 2 * bits * passes * (digits + 5 * stages + 16);
    return ACCEL_OK;
}

static void put_number(struct accel_session *session, uint32_t offset, const uint32_t *words)
{
    for (uint32_t i = 0; i < session->block_bytes / 4; i++)
        accel_put_word(session, offset + 4 * i, words[i]);
}

static void load_key(struct accel_session *session)
{
    const struct modexp_state *state = session->state;

    accel_put_word(session, MODEXP_DIGITS, (uint32_t)(8 * session->block_bytes / DIGIT_BITS));
    accel_put_word(session, MODEXP_INVERSE, state->inverse);
    put_number(session, MODEXP_MODULUS, state->modulus);
    put_number(session, MODEXP_EXPONENT, state->exponent);
    put_number(session, MODEXP_R_SQUARED, state->r_squared);
}

static bool bases_are_below_modulus(const struct accel_session *session, const uint8_t *in,
                                    size_t length)
{
    uint32_t all_below = 1;

    for (size_t start = 0; start < length; start += session->block_bytes) {
        uint32_t borrow = 0;
        for (size_t i = session->block_bytes; i--;)
            borrow = ((uint32_t)in[start + i] - session->key.bytes[i] - borrow) >> 31;
        all_below &= borrow;
    }
    return all_below;
}

const struct accel_ops accel_modexp = {
    .algorithm = ACCEL_MODEXP,
    .engine_id = MODEXP_ID,
    .flow = ACCEL_FLOW_BLOCKS,
    .state_bytes = sizeof(struct modexp_state),
    .open = open_modexp,
    .load_key = load_key,
    .accepts = bases_are_below_modulus,
};
