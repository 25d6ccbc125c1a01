/* Our hardware under Verilator, through the user-space driver. */
#include "accel.h"
#include "engine.h"
#include "options.h"
#include "record.h"

#include <stdlib.h>

struct hardware_session {
    struct session base;
    struct accel *device;
    struct accel_session *accel;
};

static const enum accel_algorithm algorithms[] = {
    [MODE_COPY] = ACCEL_LOOPBACK,
    [MODE_ECB] = ACCEL_AES_ECB,
    [MODE_CBC] = ACCEL_AES_CBC,
    [MODE_CTR] = ACCEL_AES_CTR,
    [MODE_GCM] = ACCEL_AES_GCM,
    [MODE_CHACHA20] = ACCEL_CHACHA20,
    [MODE_CHACHA20_POLY1305] = ACCEL_CHACHA20_POLY1305,
    [MODE_SHA1] = ACCEL_SHA1,
    [MODE_SHA256] = ACCEL_SHA256,
    [MODE_HMAC_SHA256] = ACCEL_HMAC_SHA256,
    [MODE_MODEXP] = ACCEL_MODEXP,
};

static void need(enum accel_status status, const char *what)
{
    if (status != ACCEL_OK)
        fail("the driver could not %s: %s", what, accel_strerror(status));
}

static struct hardware_session *hardware(const struct session *session)
{
    return (struct hardware_session *)session;
}

static struct session *open_session(const struct task *task)
{
    struct accel_fabric fabric = {
        .clock_hz = option_count("clock_hz"),
        .memory_latency_cycles = option_count("memory_latency_cycles"),
    };
    struct accel_key key = {algorithms[task->mode], task->decrypt, task->key, task->key_bytes};
    struct hardware_session *own = allocate(sizeof *own);
    struct accel_transport *transport;
    need(accel_sim_open(option_text("model"), &fabric, &transport), "load the simulation");
    need(accel_open(transport, &own->device), "open the device");
    if (accel_build_hash(own->device) != option_count("build_hash"))
        fail("the device holds another design than the one that was asked for");
    need(accel_session_open(own->device, &key, &own->accel), "set the key");
    own->base = (struct session){&simulated_engine, task, accel_has_sink(own->accel)};
    return &own->base;
}

static void close_session(struct session *session)
{
    accel_session_close(hardware(session)->accel);
    accel_close(hardware(session)->device);
    free(session);
}

static void begin(struct session *session, const uint8_t *iv)
{
    const struct task *task = session->task;
    need(accel_begin(hardware(session)->accel, task->iv_bytes ? iv : NULL, task->associated,
                     task->associated_bytes),
         "begin a message");
}

static void submit(struct session *session, const uint8_t *in, uint8_t *out, size_t length)
{
    out = session->task->has_output ? out : NULL;
    enum accel_status status = accel_submit(hardware(session)->accel, in, out, length);
    if (status == ACCEL_BAD_ARGUMENT && session->task->mode == MODE_MODEXP)
        fail(BASE_TOO_LARGE);
    need(status, "submit a request");
}

static void wait_for_requests(struct session *session)
{
    need(accel_wait(hardware(session)->accel), "complete a request");
}

static bool finish(struct session *session, uint8_t *result)
{
    enum accel_status status = accel_finish(hardware(session)->accel, result);
    if (status == ACCEL_BAD_TAG)
        return false;
    need(status, "finish a message");
    return true;
}

static uint64_t now_ns(const struct session *session)
{
    return accel_now_ns(hardware(session)->device);
}

static void clear_counters(struct session *session)
{
    need(accel_clear_counters(hardware(session)->device), "clear the counters");
}

static void record_counters(struct session *session)
{
    struct accel_counters counters;
    need(accel_read_counters(hardware(session)->device, &counters), "read the counters");
    record_count("bytes_in", counters.bytes_in);
    record_count("bytes_out", counters.bytes_out);
    record_count("sink_bytes", counters.sink_bytes);
    record_count("sink_checksum", counters.sink_checksum);
    record_count("compute_cycles", counters.compute_cycles);
    record_count("input_stall_cycles", counters.input_stall_cycles);
    record_count("output_stall_cycles", counters.output_stall_cycles);
    record_count("setup_cycles", counters.setup_cycles);
}

const struct engine simulated_engine = {
    .name = "simulated",
    .open = open_session,
    .close = close_session,
    .begin = begin,
    .submit = submit,
    .finish = finish,
    .wait = wait_for_requests,
    .now_ns = now_ns,
    .clear_counters = clear_counters,
    .record_counters = record_counters,
};
