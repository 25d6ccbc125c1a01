/* The C of the user's own algorithm. It has SUPERCOP's interface, which takes whole messages. */
#include "../core/record.h"
#include "engine.h"

#include <stdlib.h>
#include <string.h>

typedef unsigned long long length_t;
typedef int cipher_t(uint8_t *out, const uint8_t *in, length_t length, const uint8_t *iv,
                     const uint8_t *key);

/* Weak, since an agent has at most one algorithm's. */
__attribute__((weak)) cipher_t crypto_stream_xor, crypto_stream_xor_inverse;
__attribute__((weak)) int crypto_hash(uint8_t *digest, const uint8_t *in, length_t length);
__attribute__((weak)) int crypto_aead_encrypt(uint8_t *out, length_t *out_length, const uint8_t *in,
                                              length_t length, const uint8_t *associated,
                                              length_t associated_length, const uint8_t *secret_iv,
                                              const uint8_t *iv, const uint8_t *key);
__attribute__((weak)) int crypto_aead_decrypt(uint8_t *out, length_t *out_length,
                                              uint8_t *secret_iv, const uint8_t *in,
                                              length_t length, const uint8_t *associated,
                                              length_t associated_length, const uint8_t *iv,
                                              const uint8_t *key);

struct own_session {
    struct session base;
    uint8_t iv[MAX_IV_BYTES], result[MAX_RESULT_BYTES];
    bool is_done, is_refused;
};

static struct session *open_session(const struct task *task)
{
    if (!crypto_stream_xor && !crypto_hash && !crypto_aead_encrypt)
        fail("this build has no C for %s", task->algorithm);
    struct own_session *own = allocate(sizeof *own);
    own->base = (struct session){.engine = &own_c_engine, .task = task};
    return &own->base;
}

static void close_session(struct session *session)
{
    free(session);
}

static void begin(struct session *session, const uint8_t *iv)
{
    struct own_session *own = (struct own_session *)session;
    memcpy(own->iv, iv, MAX_IV_BYTES);
    own->is_done = own->is_refused = false;
}

static void submit(struct session *session, const uint8_t *in, uint8_t *out, size_t length)
{
    struct own_session *own = (struct own_session *)session;
    const struct task *task = session->task;
    length_t written;
    int status = 0;
    if (own->is_done)
        fail("your C takes a message in one piece");
    own->is_done = true;
    if (!task->has_output) {
        status = crypto_hash(own->result, in, length);
    } else if (!task->authenticated) {
        bool inverts = task->decrypt && crypto_stream_xor_inverse;
        status = (inverts ? crypto_stream_xor_inverse : crypto_stream_xor)(out, in, length, own->iv,
                                                                           task->key);
    } else if (!task->decrypt) {
        status = crypto_aead_encrypt(out, &written, in, length, task->associated,
                                     task->associated_bytes, NULL, own->iv, task->key);
        memcpy(own->result, out + length, task->result_bytes);
    } else {
        memcpy((uint8_t *)in + length, session->expected_tag, task->result_bytes);
        own->is_refused =
            crypto_aead_decrypt(out, &written, NULL, in, length + task->result_bytes,
                                task->associated, task->associated_bytes, own->iv, task->key);
    }
    if (status)
        fail("your C for %s returned %d, and not 0", task->algorithm, status);
}

static bool finish(struct session *session, uint8_t *result)
{
    struct own_session *own = (struct own_session *)session;
    uint8_t no_text[MAX_TRAILER_BYTES] = {0};
    if (!own->is_done)
        submit(session, no_text, no_text, 0);
    if (!session->task->decrypt)
        memcpy(result, own->result, session->task->result_bytes);
    return !own->is_refused;
}

const struct engine own_c_engine = {
    .name = "own-c",
    .foresees = true,
    .open = open_session,
    .close = close_session,
    .begin = begin,
    .submit = submit,
    .finish = finish,
};
