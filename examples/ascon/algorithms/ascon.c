/* Ascon-AEAD128 in plain 64-bit C, for a little-endian CPU. Tuned code would be a harder rival. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define RATE 16
#define TAG_BYTES 16

typedef unsigned long long length_t;

static uint64_t diffuse(uint64_t x, int first, int second)
{
    return x ^ (x >> first | x << (64 - first)) ^ (x >> second | x << (64 - second));
}

static void permute(uint64_t *x, int rounds)
{
    for (int round = 12 - rounds; round < 12; round++) {
        uint64_t a = x[0] ^ x[4], b = x[1], c = x[2] ^ x[1] ^ (uint64_t)(0xf0 - 0x0f * round);
        uint64_t d = x[3], e = x[4] ^ x[3];
        uint64_t p = a ^ (~b & c), q = b ^ (~c & d), r = c ^ (~d & e);
        uint64_t s = d ^ (~e & a), t = e ^ (~a & b);
        x[0] = diffuse(p ^ t, 19, 28);
        x[1] = diffuse(q ^ p, 61, 39);
        x[2] = diffuse(~r, 1, 6);
        x[3] = diffuse(s ^ r, 10, 17);
        x[4] = diffuse(t, 7, 41);
    }
}

/* Takes in `length` bytes and their padding. `out` is NULL for associated data. */
static void absorb(uint64_t *x, uint8_t *out, const uint8_t *in, length_t length, bool decrypts)
{
    for (; length >= RATE; length -= RATE, in += RATE, permute(x, 8)) {
        uint64_t block[2];
        memcpy(block, in, RATE);
        uint64_t mixed[2] = {x[0] ^ block[0], x[1] ^ block[1]};
        memcpy(x, decrypts ? block : mixed, RATE);
        if (out) {
            memcpy(out, mixed, RATE);
            out += RATE;
        }
    }
    uint8_t *rate = (uint8_t *)x;
    for (unsigned i = 0; i < length; i++) {
        uint8_t byte = in[i], mixed = rate[i] ^ byte;
        rate[i] = decrypts ? byte : mixed;
        if (out)
            out[i] = mixed;
    }
    rate[length] ^= 1;
}

static void run(uint8_t *out, uint8_t *tag, const uint8_t *in, length_t length,
                const uint8_t *associated, length_t associated_length, const uint8_t *nonce,
                const uint8_t *key, bool decrypts)
{
    uint64_t k[2], x[5] = {0x00001000808c0001};
    memcpy(k, key, sizeof k);
    memcpy(x + 1, k, sizeof k);
    memcpy(x + 3, nonce, 16);
    permute(x, 12);
    x[3] ^= k[0];
    x[4] ^= k[1];
    if (associated_length) {
        absorb(x, NULL, associated, associated_length, false);
        permute(x, 8);
    }
    x[4] ^= UINT64_C(1) << 63;
    absorb(x, out, in, length, decrypts);
    x[2] ^= k[0];
    x[3] ^= k[1];
    permute(x, 12);
    x[3] ^= k[0];
    x[4] ^= k[1];
    memcpy(tag, x + 3, TAG_BYTES);
}

int crypto_aead_encrypt(uint8_t *out, length_t *out_length, const uint8_t *in, length_t length,
                        const uint8_t *associated, length_t associated_length,
                        const uint8_t *unused, const uint8_t *nonce, const uint8_t *key)
{
    (void)unused;
    run(out, out + length, in, length, associated, associated_length, nonce, key, false);
    *out_length = length + TAG_BYTES;
    return 0;
}

int crypto_aead_decrypt(uint8_t *out, length_t *out_length, uint8_t *unused, const uint8_t *in,
                        length_t length, const uint8_t *associated, length_t associated_length,
                        const uint8_t *nonce, const uint8_t *key)
{
    (void)unused;
    if (length < TAG_BYTES)
        return -1;
    uint8_t tag[TAG_BYTES], difference = 0;
    *out_length = length -= TAG_BYTES;
    run(out, tag, in, length, associated, associated_length, nonce, key, true);
    for (int i = 0; i < TAG_BYTES; i++)
        difference |= tag[i] ^ in[length + i];
    return difference ? -1 : 0;
}
