/* The workload `packets`: batches as fast as they go, or as packets become due under a load. */
#include "../core/data.h"
#include "../core/meter.h"
#include "../core/options.h"
#include "../core/record.h"
#include "traffic.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SIZES 1024
#define MAX_TIMINGS (1u << 18)

/* Its time stops while outputs are checked, so no packet becomes due then. */
struct sample {
    struct traffic traffic;
    size_t group;       /* packets that are handed over together */
    double interval_ns; /* from one packet to the next; zero without a load */
    bool is_simulated;

    /* The checked outputs and tags, which every later pass must give again. */
    uint8_t *outputs, *tags;
    uint64_t offset_ns, packets, busy_ns, idle_ns, checking_ns;
    /* For each group of a pass, when it was done. */
    uint64_t *done_ns, *timings;
    size_t timing_count;
};

static uint64_t now_ns(const struct sample *sample)
{
    return engine_now_ns() - sample->offset_ns;
}

static uint64_t due_ns(const struct sample *sample, uint64_t packet)
{
    return (uint64_t)((double)packet * sample->interval_ns);
}

/* A sleep would be late, and its cost is not the engine's. A simulation has nothing to wait for. */
static void idle_until(struct sample *sample, uint64_t now, uint64_t due)
{
    uint64_t start = now;
    if (sample->is_simulated) {
        sample->offset_ns -= due - now;
        now = due;
    }
    while (now < due)
        now = now_ns(sample);
    sample->idle_ns += now - start;
}

static size_t run_untimed(const struct sample *sample)
{
    size_t forged = 0;
    for (size_t first = 0; first < sample->traffic.count; first += sample->group)
        forged += traffic_run(&sample->traffic, first, sample->group);
    return forged;
}

/* So that what one pass left behind cannot pass for the next one's output. */
static void wipe(const struct traffic *traffic)
{
    memset(traffic->outputs, 0, traffic->output_bytes);
    if (!traffic->flows->task.decrypt)
        memset(traffic->tags, 0, traffic->count * MAX_TRAILER_BYTES);
}

static void check_and_wipe(const struct sample *sample, size_t but_for)
{
    const struct traffic *traffic = &sample->traffic;
    for (size_t n = 0; n < traffic->count; n++) {
        const struct packet *packet = &traffic->packets[n];
        const uint8_t *expected = sample->outputs + (packet->out - traffic->outputs);
        if (n != but_for &&
            (memcmp(packet->out, expected, packet->length) ||
             memcmp(packet->tag, sample->tags + n * MAX_TRAILER_BYTES, MAX_TRAILER_BYTES)))
            fail("wrong output: packet %zu was unfinished or differed from its first run", n + 1);
    }
    wipe(traffic);
}

static void try_a_wrong_tag(const struct sample *sample)
{
    size_t spoilt = sample->traffic.count / 2;
    sample->traffic.packets[spoilt].tag[0] ^= 1;
    size_t forged = run_untimed(sample);
    sample->traffic.packets[spoilt].tag[0] ^= 1;
    if (forged != 1)
        fail("wrong output: one packet had a wrong tag, and the engine refused %zu", forged);
    check_and_wipe(sample, spoilt);
}

/* The pass that both warms up and shows all the output. */
static void show_output(struct sample *sample)
{
    const struct traffic *traffic = &sample->traffic;
    const struct task *task = &traffic->flows->task;
    if (run_untimed(sample))
        fail(WRONG_TAG);
    EVP_MD_CTX *hash = hash_new();
    for (size_t n = 0; n < traffic->count; n++) {
        hash_add(hash, traffic->packets[n].out, traffic->packets[n].length);
        hash_add(hash, traffic->packets[n].tag, task->result_bytes);
    }
    record_hash("output", hash);
    size_t tag_bytes = traffic->count * MAX_TRAILER_BYTES;
    sample->outputs =
        memcpy(allocate(traffic->output_bytes), traffic->outputs, traffic->output_bytes);
    sample->tags = memcpy(allocate(tag_bytes), traffic->tags, tag_bytes);
    wipe(traffic);
    if (task->decrypt && task->authenticated)
        try_a_wrong_tag(sample);
}

/* Under a load a packet waits from when it was due. Otherwise a batch is due when the last ends. */
static void note_latencies(struct sample *sample, uint64_t start)
{
    size_t each = sample->interval_ns ? sample->group : 1;
    for (size_t group = 0; group < sample->traffic.count / sample->group; group++) {
        for (size_t n = 0; n < each && sample->timing_count < MAX_TIMINGS; n++) {
            uint64_t due = due_ns(sample, sample->packets + group * sample->group + n);
            sample->timings[sample->timing_count++] =
                sample->done_ns[group] - (sample->interval_ns ? due : start);
        }
        start = sample->done_ns[group];
    }
}

static void run_timed(struct sample *sample)
{
    const struct traffic *traffic = &sample->traffic;
    uint64_t start = now_ns(sample), now = start, idle_before = sample->idle_ns;
    uint64_t *done = sample->done_ns;
    size_t forged = 0;
    for (size_t first = 0; first < traffic->count; first += sample->group) {
        uint64_t due = due_ns(sample, sample->packets + first + sample->group - 1);
        if (now < due)
            idle_until(sample, now, due);
        forged += traffic_run(traffic, first, sample->group);
        *done++ = now = now_ns(sample);
    }
    sample->busy_ns += now - start - (sample->idle_ns - idle_before);

    if (forged)
        fail(WRONG_TAG);
    check_and_wipe(sample, SIZE_MAX);
    note_latencies(sample, start);
    sample->packets += traffic->count;
    uint64_t checking = now_ns(sample) - now;
    sample->checking_ns += checking;
    sample->offset_ns += checking;
}

static void set_up(struct sample *sample)
{
    size_t sizes[MAX_SIZES], size_count = 0, count = option_count("packets");
    char *text = (char *)option_text("sizes");
    while (size_count < MAX_SIZES && (sizes[size_count] = strtoul(text, &text, 10)))
        size_count++;
    sample->interval_ns = (double)option_count("interval_ps") / 1000;
    sample->is_simulated = has_option("model");
    traffic_open(&sample->traffic);
    /* An engine that takes one packet at a time gains nothing by waiting for more. */
    sample->group = sample->interval_ns && !sample->traffic.rings ? 1 : option_count("batch");
    if (!size_count || !count || !sample->group || count % sample->group)
        fail("there must be a size, and whole batches of packets");
    traffic_make(&sample->traffic, sizes, size_count, count, option_count("aad"));
    sample->done_ns = allocate(count * sizeof *sample->done_ns);
    sample->timings = allocate(MAX_TIMINGS * sizeof *sample->timings);
}

COMMAND(packets)
{
    struct sample sample = {0};
    uint64_t sample_ns = option_count("sample_ns");
    set_up(&sample);
    show_output(&sample);
    /* Lets the CPU reach its clock and fill its predictors. A simulation's sample_ns is zero. */
    for (uint64_t start = wall_ns(); wall_ns() - start < sample_ns / 10;) {
        run_untimed(&sample);
        check_and_wipe(&sample, SIZE_MAX);
    }
    engine_clear_counters();

    struct meter meter;
    meter_start(&meter);
    sample.offset_ns = engine_now_ns();
    do
        run_timed(&sample);
    while (now_ns(&sample) < sample_ns);
    meter_record(&meter);

    uint64_t bytes = 0;
    for (size_t n = 0; n < sample.traffic.count; n++)
        bytes += sample.traffic.packets[n].length;
    record_count("requests", sample.packets);
    record_count("bytes", bytes * (sample.packets / sample.traffic.count));
    record_count("in_flight", sample.traffic.rings ? sample.group : 1);
    record_seconds("busy_seconds", sample.busy_ns);
    record_seconds("untimed_seconds", sample.idle_ns + sample.checking_ns);
    record_percentiles("percentiles", sample.timings, sample.timing_count);
    engine_record_counters();
    traffic_close(&sample.traffic);
    free(sample.outputs);
    free(sample.tags);
    free(sample.done_ns);
    free(sample.timings);
}
