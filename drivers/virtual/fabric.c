/*
 * The virtual board's fabric: a Verilated design with the guest's RAM behind its DMA port. QEMU
 * loads this as a library. Its clock runs only while a request does, so an idle board costs no CPU.
 *
 * The control socket takes a line, and answers "ok" or "failed":
 *   load LATENCY_CYCLES MODEL    configures the fabric, as a bitstream would
 *   stall MILLISECONDS           the memory stops answering, until that long after the next abort
 *   step WHEN                    for counting: a request ends only once the driver has looked at
 *                                the status `twice`, or `once`, or when the guest is `asleep`
 * When it closes, QEMU ends. That is why no board outlives its workflow.
 */
#include "fabric.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "bench.h"
#include "shell_registers.h"
#include "tally.h"

/* How long a register access may have to wait for its turn. */
#define CYCLES_A_TURN 128
/* About what a register access takes on a board. Without a DMA, that decides how often it polls. */
#define CYCLES_AN_ACCESS 16
#define WORK (SHELL_STATUS_PENDING | SHELL_STATUS_RING_BUSY)

static struct fabric_host host;
static struct sim_bench bench;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static atomic_int waiting;
static atomic_bool level;
static bool running, has_dma;
static unsigned stall_ms;
/* Zero until the abort. */
static uint64_t stalled_until_ms;
static enum { NOT_STEPPED, ONCE, TWICE, ASLEEP } stepping;
static bool has_looked;
static uint32_t in_length, out_length, in_at_doorbell, out_at_doorbell;

struct tally offloadbench_tally;

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* A mutex is not fair, and the clock's thread would keep it. */
static void enter(void)
{
    waiting++;
    pthread_mutex_lock(&lock);
    waiting--;
}

static void leave(void)
{
    level = bench.pins.interrupt;
    pthread_mutex_unlock(&lock);
}

static void run_turn(void)
{
    if (stalled_until_ms && now_ms() >= stalled_until_ms)
        stalled_until_ms = bench.memory.faults.stall_percent = 0;
    uint32_t status = sim_bench_access(&bench, false, SHELL_STATUS, 0);
    /* Without a DMA, the driver's own accesses are the clock, as they are in a simulation. */
    running = has_dma && status != SIM_NO_ANSWER && status & (WORK | SHELL_STATUS_DRAINING);
    for (int i = 0; i < CYCLES_A_TURN; i++)
        sim_bench_tick(&bench);
}

static void *run_clock(void *unused)
{
    for (;;) {
        while (waiting)
            sched_yield();
        pthread_mutex_lock(&lock);
        while (!running)
            pthread_cond_wait(&woken, &lock);
        run_turn();
        bool changed = level != bench.pins.interrupt;
        leave();
        if (changed)
            host.interrupt_changed(host.opaque);
    }
    return unused;
}

static uint32_t pending(void)
{
    return sim_bench_access(&bench, false, SHELL_STATUS, 0) & WORK;
}

static uint32_t counter(uint32_t offset)
{
    return sim_bench_access(&bench, false, offset, 0);
}

static void count_piece(uint32_t in, uint32_t out, bool to_sink)
{
    struct tally *tally = &offloadbench_tally;
    uint32_t length = in > out ? in : out;
    tally->pieces++;
    tally->bytes_in += in;
    tally->bytes_out += to_sink ? 0 : out;
    tally->longest = length > tally->longest ? length : tally->longest;
}

static void end_one_request(void)
{
    uint32_t before = has_dma ? pending() : 0, left = before;
    while (before && (left = pending()) == before)
        continue;
    /* All that one doorbell hands over is one piece. */
    if (before & SHELL_STATUS_RING_BUSY)
        count_piece(counter(SHELL_BYTES_IN) - in_at_doorbell,
                    counter(SHELL_BYTES_OUT) - out_at_doorbell, false);
    offloadbench_tally.stops += before && !left;
    has_looked = false;
}

void offloadbench_guest_sleeps(void)
{
    if (stepping != ASLEEP)
        return;
    enter();
    end_one_request();
    leave();
    host.interrupt_changed(host.opaque);
}

/* A driver that polls is waiting once it looks again. So no count depends on our own speed. */
static void step(bool is_write, uint32_t offset, uint32_t value)
{
    struct tally *tally = &offloadbench_tally;
    ++*(is_write ? &tally->writes : &tally->reads);
    for (int i = 0; i < CYCLES_AN_ACCESS && !has_dma; i++)
        sim_bench_tick(&bench);
    if (offset == SHELL_STATUS && has_looked && stepping == TWICE) {
        end_one_request();
    } else if (offset == SHELL_STATUS) {
        has_looked = true;
    } else if (offset == SHELL_IN_LENGTH) {
        in_length = value;
    } else if (offset == SHELL_OUT_LENGTH) {
        out_length = value;
    } else if (offset == SHELL_SUBMIT) {
        count_piece(in_length, out_length, value & SHELL_SUBMIT_SINK);
        has_looked = false;
    } else if (offset == SHELL_RING_DOORBELL) {
        in_at_doorbell = counter(SHELL_BYTES_IN);
        out_at_doorbell = counter(SHELL_BYTES_OUT);
        has_looked = false;
    }
}

static uint32_t fabric_read(uint32_t offset)
{
    enter();
    if (stepping)
        step(false, offset, 0);
    uint32_t value = bench.design ? sim_bench_access(&bench, false, offset, 0) : SIM_NO_ANSWER;
    if (stepping == ONCE && offset == SHELL_STATUS)
        end_one_request();
    leave();
    return value;
}

static void fabric_write(uint32_t offset, uint32_t value)
{
    enter();
    if (stepping)
        step(true, offset, value);
    if (bench.design) {
        sim_bench_access(&bench, true, offset, value);
        /* Lets the write take effect: an acknowledged interrupt must fall before the CPU goes on.
         */
        uint32_t status = sim_bench_access(&bench, false, SHELL_STATUS, 0);
        bool aborts = offset == SHELL_CONTROL && value & SHELL_CONTROL_ABORT;
        if (aborts && status & SHELL_STATUS_DRAINING && bench.memory.faults.stall_percent &&
            !stalled_until_ms && bench.pins.memory.read.valid)
            stalled_until_ms = now_ms() + stall_ms;
        if (!stepping && (aborts || offset == SHELL_SUBMIT || offset == SHELL_RING_DOORBELL)) {
            running = true;
            pthread_cond_signal(&woken);
        }
    }
    leave();
}

static bool fabric_interrupt(void)
{
    return level;
}

static bool load(const char *model, unsigned latency_cycles)
{
    sim_bench_close(&bench);
    running = stalled_until_ms = 0;
    stepping = NOT_STEPPED;
    if (!sim_bench_open(&bench, model, latency_cycles))
        return false;
    bench.memory.bytes = host.memory;
    bench.memory.length = host.memory_bytes;
    bench.memory.base = host.memory_base;
    has_dma = sim_bench_access(&bench, false, SHELL_CONFIG, 0) & SHELL_CONFIG_DMA;
    return true;
}

static bool obey(const char *line)
{
    unsigned latency_cycles;
    int model;
    if (sscanf(line, "load %u %n", &latency_cycles, &model) == 1)
        return load(line + model, latency_cycles);
    if (!strncmp(line, "step ", 5)) {
        stepping = line[5] == 'o' ? ONCE : line[5] == 't' ? TWICE : ASLEEP;
        return bench.design;
    }
    if (sscanf(line, "stall %u", &stall_ms) != 1)
        return false;
    bench.memory.faults.stall_percent = 100;
    return true;
}

static void *serve_control(void *unused)
{
    FILE *commands = fdopen(host.control, "r");
    char *line = NULL;
    size_t room;
    while (commands && getline(&line, &room, commands) > 0) {
        line[strcspn(line, "\n")] = '\0';
        enter();
        bool obeyed = obey(line);
        leave();
        host.interrupt_changed(host.opaque);
        dprintf(host.control, obeyed ? "ok\n" : "failed\n");
    }
    _exit(EXIT_SUCCESS);
    return unused;
}

static void fabric_start(const struct fabric_host *given)
{
    pthread_t thread;
    host = *given;
    if (pthread_create(&thread, NULL, serve_control, NULL) ||
        pthread_create(&thread, NULL, run_clock, NULL))
        abort();
}

const struct fabric offloadbench_fabric_1 = {fabric_start, fabric_read, fabric_write,
                                             fabric_interrupt};
