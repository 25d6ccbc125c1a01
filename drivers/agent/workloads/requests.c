/* The workloads that work in memory: `sink` and `latency`. */
#include "../core/data.h"
#include "../core/meter.h"
#include "../core/options.h"
#include "../core/record.h"
#include "load.h"

#include <stdlib.h>
#include <string.h>

#define MAX_TIMINGS 1000000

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
static void warm_up(struct load *load)
{
    load->size = option_count("size");
    load->requests = option_count("requests");
    load->one_message = option_count("one_message");
    load->sample_ns = option_count("sample_ns");
    if (!load->size || !option_count("piece") || !load->requests)
        fail("size, piece and requests must be above zero");
    load_open(load, option_count("piece"));
    load->last_length = load->task.has_output ? (load->size - 1) % load->piece + 1 : 0;
    option_hex("tag", load->result, MAX_TRAILER_BYTES);

    EVP_MD_CTX *hash = hash_new();
    run_pass(load, (struct route){load->out, load->last, .hash = hash});
    record_hash("output", hash);
    /* Lets the CPU reach its clock and fill its predictors. A simulation's sample_ns is zero. */
    for (uint64_t start = wall_ns(); wall_ns() - start < load->sample_ns / 10;)
        run_pass(load, (struct route){.out = load->out, .last = load->out});
    engine_clear_counters();
}

static void conclude(struct load *load, uint64_t passes)
{
    record_count("requests", passes * load->requests);
    record_count("bytes", passes * load->requests * load->size);
    engine_record_counters();
    load_close(load);
}

COMMAND(sink)
{
    struct load load = {0};
    warm_up(&load);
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
    conclude(&load, passes);
}

COMMAND(latency)
{
    struct load load = {0};
    warm_up(&load);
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
    conclude(&load, count);
    free(checked.last);
    free(timings);
}
