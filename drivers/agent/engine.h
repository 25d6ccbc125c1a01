/* What computes. An engine that cannot go on ends the program with fail(). */
#ifndef AGENT_ENGINE_H
#define AGENT_ENGINE_H

#include "task.h"

#define BASE_TOO_LARGE "a base is not below the modulus. Reduce it first."

/* An engine's own session begins with this. */
struct session {
    const struct engine *engine;
    const struct task *task;
    bool has_sink; /* `submit` takes a NULL `out`, and the hardware keeps a checksum */
};

struct engine {
    const char *name;
    struct session *(*open)(const struct task *task);
    void (*close)(struct session *session);
    void (*begin)(struct session *session, const uint8_t *iv);
    /* May return before the work is done. `in` and `out` may be the same buffer. */
    void (*submit)(struct session *session, const uint8_t *in, uint8_t *out, size_t length);
    /* Writes the digest or tag. When decrypting, returns whether `result` is the right tag. */
    bool (*finish)(struct session *session, uint8_t *result);

    /* The rest are NULL in software, which is done when `submit` returns. */
    void (*wait)(struct session *session);
    uint64_t (*now_ns)(const struct session *session);
    void (*clear_counters)(struct session *session);
    void (*record_counters)(struct session *session);
};

extern const struct engine passthrough_engine, openssl_engine, modexp_engine, simulated_engine;

/* Opens the engine that the option `engine` names. */
struct session *session_open(const struct task *task);
void session_wait(struct session *session);
/* Waits, then ends the message. A wrong tag is a failure. */
void session_finish(struct session *session, uint8_t *result);
/* Simulated time, where the engine is simulated. */
uint64_t session_now_ns(const struct session *session);
void session_clear_counters(struct session *session);
void session_record_counters(struct session *session);

/* Fails with OpenSSL's own reason, unless `succeeded`. */
void need_openssl(bool succeeded, const char *what);

#endif
