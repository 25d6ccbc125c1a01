/* No crypto: what moving the bytes costs by itself. */
#include "../core/record.h"
#include "engine.h"

#include <stdlib.h>
#include <string.h>

static struct session *open_session(const struct task *task)
{
    struct session *session = allocate(sizeof *session);
    *session = (struct session){.engine = &passthrough_engine, .task = task};
    return session;
}

static void close_session(struct session *session)
{
    free(session);
}

static void begin(struct session *session, const uint8_t *iv)
{
    (void)session, (void)iv;
}

static void submit(struct session *session, const uint8_t *in, uint8_t *out, size_t length)
{
    if (session->task->has_output && in != out)
        memcpy(out, in, length);
}

static bool finish(struct session *session, uint8_t *result)
{
    (void)session, (void)result;
    return true;
}

const struct engine passthrough_engine = {
    .name = "passthrough",
    .open = open_session,
    .close = close_session,
    .begin = begin,
    .submit = submit,
    .finish = finish,
};
