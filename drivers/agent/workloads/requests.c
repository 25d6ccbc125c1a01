/* The workloads that work in memory: `sink` and `latency`. */
#include "../core/data.h"
#include "../core/meter.h"
#include "../core/options.h"
#include "../core/record.h"
#include "../engines/engine.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TIMINGS 1000000

/* A pass is `requests` requests for the same input. Every pass gives the same output. */
struct load {
    struct task task;
    struct session *session;
    uint64_t size;
    size_t piece; /* a longer request repeats this many bytes, so that any size fits in memory */
    uint64_t requests;
    bool one_message; /* the requests of a pass continue one stream; otherwise each is a message */
    uint8_t *in, *out, *last;
    size_t last_length;
    uint8_t result[MAX_RESULT_BYTES];
    uint64_t sample_ns;
};

/* Where a pass sends its output: to the hardware's sink if NULL. */
struct route {
    uint8_t *out, *last;
    EVP_MD_CTX *hash;       /* if not NULL, takes all the output */
    uint64_t *submitted_ns; /* if not NULL, takes the time at which the last submit returned */
};

static void run_pass(struct load *load, struct route route)
{
    struct session *session = load->session;
    for (uint64_t request = 1; request <= load->requests; request++) {
        bool last_request = request == load->requests;
        if (request == 1 || !load->one_message)
            session->engine->begin(session, load->task.iv);
        for (uint64_t left = load->size; left;) {
            size_t length = left < load->piece ? left : load->piece;
            left -= length;
            uint8_t *out = last_request && !left ? route.last : route.out;
            session->engine->submit(session, load->in, out, length);
            if (route.hash && load->task.has_output) {
                session_wait(session);
                hash_add(route.hash, out, length);
            }
        }
        if (last_request && route.submitted_ns)
            *route.submitted_ns = engine_now_ns();
        if (last_request || !load->one_message) {
            session_finish(session, load->result);
            if (route.hash)
                hash_add(route.hash, load->result, load->task.result_bytes);
        }
    }
}

/* So that what an earlier pass left behind cannot pass for the next one's output. */
static void wipe_last(struct load *load)
{
    memset(load->last, 0, load->last_length);
    if (!load->task.decrypt)
        memset(load->result, 0, sizeof load->result);
}

static void record_last(const struct load *load)
{
    EVP_MD_CTX *hash = hash_new();
    hash_add(hash, load->last, load->last_length);
    hash_add(hash, load->result, load->task.result_bytes);
    record_hash("last_output", hash);
}

/* Sets up, and runs the untimed pass that both warms up and shows all the output. */
static void open_load(struct load *load)
{
    load->task = task_from_options();
    load->session = session_open(&load->task);
    load->session->expected_tag = load->result;
    load->size = option_count("size");
    load->piece = option_count("piece");
    load->requests = option_count("requests");
    load->one_message = option_count("one_message");
    load->sample_ns = option_count("sample_ns");
    if (!load->size || !load->piece || !load->requests)
        fail("size, piece and requests must be above zero");
    load->last_length = load->task.has_output ? (load->size - 1) % load->piece + 1 : 0;
    option_hex("tag", load->result, TAG_BYTES);

    load->in = allocate(load->piece + TAG_BYTES);
    load->out = allocate(load->piece + TAG_BYTES);
    load->last = allocate(load->piece + TAG_BYTES);
    generate(load->in, load->piece, 0);
    if (load->task.is_operation)
        for (size_t base = 0; base < load->piece; base += load->task.block_bytes)
            load->in[base] &= 0x7f; /* below any modulus of full length */

    EVP_MD_CTX *hash = hash_new();
    run_pass(load, (struct route){load->out, load->last, .hash = hash});
    record_hash("output", hash);
    /* Lets the CPU reach its clock and fill its predictors. A simulation's sample_ns is zero. */
    for (uint64_t start = wall_ns(); wall_ns() - start < load->sample_ns / 10;)
        run_pass(load, (struct route){.out = load->out, .last = load->out});
    engine_clear_counters();
}

static void close_load(struct load *load, uint64_t passes)
{
    record_count("requests", passes * load->requests);
    record_count("bytes", passes * load->requests * load->size);
    engine_record_counters();
    load->session->engine->close(load->session);
    free(load->in);
    free(load->out);
    free(load->last);
}

COMMAND(sink)
{
    struct load load = {0};
    open_load(&load);
    wipe_last(&load);
    bool to_sink = load.session->has_sink;
    uint8_t *out = to_sink ? NULL : load.out;

    struct meter meter;
    meter_start(&meter);
    uint64_t start = engine_now_ns(), now = start, submit_ns = 0, passes = 0;
    for (bool final = false; !final; passes++) {
        /* Only the very last request writes to `last`. */
        final = passes ? (now - start) / passes * (passes + 1) >= load.sample_ns : !load.sample_ns;
        uint64_t submitted;
        run_pass(&load, (struct route){out, final && out ? load.last : out, NULL, &submitted});
        submit_ns += submitted - now;
        now = engine_now_ns();
    }
    meter_record(&meter);

    record_seconds("seconds", now - start);
    record_seconds("submit_seconds", submit_ns);
    if (to_sink)
        record_hex("result", load.result, load.task.result_bytes);
    else
        record_last(&load);
    close_load(&load, passes);
}

COMMAND(latency)
{
    struct load load = {0};
    open_load(&load);
    struct load checked = load;
    checked.last = memcpy(allocate(load.last_length), load.last, load.last_length);
    uint64_t *timings = allocate(MAX_TIMINGS * sizeof *timings);
    uint64_t least = option_count("least_timings"), timed_ns = 0;

    size_t count = 0;
    struct meter meter;
    meter_start(&meter);
    for (uint64_t start = wall_ns();
         count < MAX_TIMINGS && (!count || count < least || wall_ns() - start < load.sample_ns);) {
        wipe_last(&load);
        uint64_t begun = engine_now_ns();
        run_pass(&load, (struct route){.out = load.out, .last = load.last});
        timed_ns += timings[count++] = engine_now_ns() - begun;
        if (memcmp(load.last, checked.last, load.last_length) ||
            memcmp(load.result, checked.result, load.task.result_bytes))
            fail("wrong output: request %zu was unfinished or differed from the first", count);
    }
    meter_record(&meter);

    record_seconds("seconds", timed_ns);
    record_percentiles("percentiles", timings, count);
    record_last(&checked);
    close_load(&load, count);
    free(checked.last);
    free(timings);
}
