/* The engine `openssl` for modular exponentiation: constant-time, as the hardware is. */
#include "../core/record.h"
#include "engine.h"

#include <openssl/bn.h>
#include <stdlib.h>

struct modexp_session {
    struct session base;
    BN_CTX *scratch;
    BN_MONT_CTX *montgomery;
    BIGNUM *modulus, *exponent, *number, *power;
};

static struct session *open_session(const struct task *task)
{
    int length = (int)task->block_bytes;
    struct modexp_session *own = allocate(sizeof *own);
    *own = (struct modexp_session){
        .base = {.engine = &modexp_engine, .task = task},
        .scratch = BN_CTX_new(),
        .montgomery = BN_MONT_CTX_new(),
        .modulus = BN_bin2bn(task->key, length, NULL),
        .exponent = BN_bin2bn(task->key + length, length, NULL),
        .number = BN_new(),
        .power = BN_new(),
    };
    need_openssl(own->scratch && own->montgomery && own->modulus && own->exponent && own->number &&
                     own->power && BN_MONT_CTX_set(own->montgomery, own->modulus, own->scratch),
                 "use the modulus");
    return &own->base;
}

static void close_session(struct session *session)
{
    struct modexp_session *own = (struct modexp_session *)session;
    BN_CTX_free(own->scratch);
    BN_MONT_CTX_free(own->montgomery);
    BN_free(own->modulus);
    BN_clear_free(own->exponent);
    BN_clear_free(own->number);
    BN_clear_free(own->power);
    free(own);
}

static void begin(struct session *session, const uint8_t *iv)
{
    (void)session, (void)iv;
}

static void submit(struct session *session, const uint8_t *in, uint8_t *out, size_t length)
{
    struct modexp_session *own = (struct modexp_session *)session;
    int block = (int)session->task->block_bytes;
    for (size_t at = 0; at < length; at += block) {
        need_openssl(BN_bin2bn(in + at, block, own->number), "read a base");
        if (BN_cmp(own->number, own->modulus) >= 0)
            fail(BASE_TOO_LARGE);
        need_openssl(BN_mod_exp_mont_consttime(own->power, own->number, own->exponent, own->modulus,
                                               own->scratch, own->montgomery) &&
                         BN_bn2binpad(own->power, out + at, block) == block,
                     "exponentiate");
    }
}

static bool finish(struct session *session, uint8_t *result)
{
    (void)session, (void)result;
    return true;
}

const struct engine modexp_engine = {
    .name = "openssl",
    .open = open_session,
    .close = close_session,
    .begin = begin,
    .submit = submit,
    .finish = finish,
};
