/* The transport to a Verilated design. Time passes only while the driver is in one of its calls. */
#include "sim.h"

#include <stdlib.h>
#include <string.h>

#include "bench.h"
#include "transport.h"

#define MEMORY_BYTES (2048u * 1024)
/* Above 4 GiB where the design can reach that, so that its high address bits are used. */
#define LOW_BASE 0x10000000u
#define HIGH_BASE (UINT64_C(0x100000000) + LOW_BASE)
#define NS_PER_SECOND 1000000000u

struct sim {
    struct accel_transport transport;
    struct sim_bench bench;
    struct accel_sim_tally tally;
    /* Two copies, like a cache and the DRAM behind it: a missing sync gives wrong data. */
    _Alignas(uint64_t) uint8_t cpu_view[MEMORY_BYTES], device_view[MEMORY_BYTES];
};

static uint32_t sim_read(struct accel_transport *transport, uint32_t offset)
{
    return sim_bench_access(&((struct sim *)transport)->bench, false, offset, 0);
}

static void sim_write(struct accel_transport *transport, uint32_t offset, uint32_t value)
{
    ((struct sim *)transport)->tally.writes++;
    sim_bench_access(&((struct sim *)transport)->bench, true, offset, value);
}

static bool is_obeyed(struct sim *sim)
{
    sim->tally.syncs++;
    return !sim_strikes(&sim->bench.memory.faults.lost_sync);
}

static void sim_to_device(struct accel_transport *transport, size_t offset, size_t length,
                          bool filled)
{
    (void)filled;
    struct sim *sim = (struct sim *)transport;
    if (is_obeyed(sim))
        memcpy(sim->device_view + offset, sim->cpu_view + offset, length);
}

static void sim_to_cpu(struct accel_transport *transport, size_t offset, size_t length)
{
    struct sim *sim = (struct sim *)transport;
    if (is_obeyed(sim))
        memcpy(sim->cpu_view + offset, sim->device_view + offset, length);
}

static void sim_order(struct accel_transport *transport)
{
    (void)transport;
}

/* value × numerator / denominator, without the overflow. */
static uint64_t scale(uint64_t value, uint32_t numerator, uint32_t denominator)
{
    return value / denominator * numerator + value % denominator * numerator / denominator;
}

static void sim_wait(struct accel_transport *transport, uint64_t timeout_ns)
{
    struct sim_bench *bench = &((struct sim *)transport)->bench;
    uint64_t end = bench->cycle + scale(timeout_ns, transport->clock_hz, NS_PER_SECOND);
    while (!bench->pins.interrupt && bench->cycle <= end)
        sim_bench_tick(bench);
    ((struct sim *)transport)->tally.interrupts += bench->pins.interrupt;
}

static uint64_t sim_now_ns(const struct accel_transport *transport)
{
    return scale(accel_sim_cycles(transport), NS_PER_SECOND, transport->clock_hz);
}

static void sim_close(struct accel_transport *transport)
{
    sim_bench_close(&((struct sim *)transport)->bench);
    free(transport);
}

static void connect_design(struct sim *sim, const struct accel_fabric *fabric)
{
    struct sim_memory *memory = &sim->bench.memory;
    /* Only a design on the coherent port sees what the CPU does. */
    memory->bytes = sim->bench.pins.memory.is_cached ? sim->cpu_view : sim->device_view;
    memory->length = MEMORY_BYTES;
    memory->base = sim->bench.model->address_bits > 32 ? HIGH_BASE : LOW_BASE;
    sim->transport = (struct accel_transport){
        .clock_hz = fabric->clock_hz,
        .memory = sim->cpu_view,
        .memory_bytes = MEMORY_BYTES,
        .bus_address = memory->base,
        .read = sim_read,
        .write = sim_write,
        .to_device = sim_to_device,
        .to_cpu = sim_to_cpu,
        .order = sim_order,
        .wait = sim_wait,
        .now_ns = sim_now_ns,
        .close = sim_close,
    };
}

enum accel_status accel_sim_open(const char *model, const struct accel_fabric *fabric,
                                 struct accel_transport **transport)
{
    *transport = NULL;
    if (!model || !fabric->clock_hz)
        return ACCEL_BAD_ARGUMENT;
    struct sim *sim = calloc(1, sizeof *sim);
    if (!sim)
        return ACCEL_NO_MEMORY;
    if (!sim_bench_open(&sim->bench, model, fabric->memory_latency_cycles)) {
        free(sim);
        return ACCEL_NO_DEVICE;
    }
    connect_design(sim, fabric);
    *transport = &sim->transport;
    return ACCEL_OK;
}

void accel_sim_inject(struct accel_transport *transport, const struct accel_sim_faults *faults)
{
    ((struct sim *)transport)->bench.memory.faults = *faults;
}

struct accel_sim_tally accel_sim_tally(const struct accel_transport *transport)
{
    return ((const struct sim *)transport)->tally;
}

uint64_t accel_sim_cycles(const struct accel_transport *transport)
{
    return ((const struct sim *)transport)->bench.cycle;
}
