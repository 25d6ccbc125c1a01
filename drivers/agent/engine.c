#include "engine.h"

#include "meter.h"
#include "options.h"
#include "record.h"

#include <openssl/err.h>
#include <string.h>

static const struct engine *const engines[] = {
    &passthrough_engine,
    &openssl_engine,
#ifdef AGENT_SIMULATES
    &simulated_engine,
#endif
};

struct session *session_open(const struct task *task)
{
    const char *name = option_text("engine");
    for (size_t i = 0; i < sizeof engines / sizeof *engines; i++)
        if (!strcmp(engines[i]->name, name))
            return engines[i]->open(task);
    fail("this build has no engine %s", name);
}

void session_wait(struct session *session)
{
    if (session->engine->wait)
        session->engine->wait(session);
}

void session_finish(struct session *session, uint8_t *result)
{
    session_wait(session);
    if (!session->engine->finish(session, result))
        fail("the tag is wrong. The input is damaged, or the key or IV is not its own.");
}

uint64_t session_now_ns(const struct session *session)
{
    return session->engine->now_ns ? session->engine->now_ns(session) : wall_ns();
}

void session_clear_counters(struct session *session)
{
    if (session->engine->clear_counters)
        session->engine->clear_counters(session);
}

void session_record_counters(struct session *session)
{
    if (session->engine->record_counters)
        session->engine->record_counters(session);
}

void need_openssl(bool succeeded, const char *what)
{
    if (succeeded)
        return;
    const char *reason = ERR_reason_error_string(ERR_get_error());
    fail("OpenSSL could not %s: %s", what, reason ? reason : "it gave no reason");
}
