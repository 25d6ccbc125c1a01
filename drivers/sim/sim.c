/* The transport to a Verilated design. Time passes only while the driver is in one of its calls. */
#include "sim.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "axi_memory.h"
#include "transport.h"

#define MEMORY_BYTES (1024u * 1024)
/* Above 4 GiB where the design can reach that, so that its high address bits are used. */
#define LOW_BASE 0x10000000u
#define HIGH_BASE (UINT64_C(0x100000000) + LOW_BASE)
#define RESET_CYCLES 4
#define NS_PER_SECOND 1000000000u
/* What a CPU reads from a port that does not answer, and how long it waits for that. */
#define NO_ANSWER UINT32_MAX
#define MAX_ACCESS_CYCLES 64

#define QUOTED(name) #name
#define NAME_OF(symbol) QUOTED(symbol)

struct sim {
    struct accel_transport transport;
    void *library, *design;
    const struct sim_model *model;
    struct sim_pins pins;
    struct sim_memory memory;
    uint64_t cycle;
    /* Two copies, like a cache and the DRAM behind it: a missing sync gives wrong data. */
    uint8_t cpu_view[MEMORY_BYTES], device_view[MEMORY_BYTES];
};

static void reset_fabric(struct sim *sim)
{
    struct sim_pins in_reset = {.reset = true};
    for (int i = 0; i < RESET_CYCLES; i++)
        sim->model->tick(sim->design, &in_reset);
    sim->cycle += RESET_CYCLES;
    sim->pins = in_reset;
    sim->pins.reset = false;
    sim_memory_reset(&sim->memory);
}

static void tick(struct sim *sim)
{
    if (sim_strikes(&sim->memory.faults.reset_cycle))
        reset_fabric(sim);
    sim_memory_step(&sim->memory, &sim->pins.memory, sim->cycle++);
    sim->model->tick(sim->design, &sim->pins);
}

static uint32_t access_register(struct sim *sim, bool write, uint32_t offset, uint32_t value)
{
    struct sim_register_pins *port = &sim->pins.registers;
    port->write_valid = write;
    port->read_valid = !write;
    port->address = offset;
    port->write_data = value;
    for (int i = 0; i < MAX_ACCESS_CYCLES; i++) {
        struct sim_register_pins before = *port;
        tick(sim);
        if (before.write_ready || before.read_ready)
            port->write_valid = port->read_valid = false;
        if (before.responded)
            return before.read_data;
    }
    port->write_valid = port->read_valid = false;
    return NO_ANSWER;
}

static uint32_t sim_read(struct accel_transport *transport, uint32_t offset)
{
    return access_register((struct sim *)transport, false, offset, 0);
}

static void sim_write(struct accel_transport *transport, uint32_t offset, uint32_t value)
{
    access_register((struct sim *)transport, true, offset, value);
}

static void sim_to_device(struct accel_transport *transport, size_t offset, size_t length)
{
    struct sim *sim = (struct sim *)transport;
    memcpy(sim->device_view + offset, sim->cpu_view + offset, length);
}

static void sim_to_cpu(struct accel_transport *transport, size_t offset, size_t length)
{
    struct sim *sim = (struct sim *)transport;
    memcpy(sim->cpu_view + offset, sim->device_view + offset, length);
}

/* value × numerator / denominator, without the overflow. */
static uint64_t scale(uint64_t value, uint32_t numerator, uint32_t denominator)
{
    return value / denominator * numerator + value % denominator * numerator / denominator;
}

static void sim_wait(struct accel_transport *transport, uint64_t timeout_ns)
{
    struct sim *sim = (struct sim *)transport;
    uint64_t end = sim->cycle + scale(timeout_ns, transport->clock_hz, NS_PER_SECOND);
    while (!sim->pins.interrupt && sim->cycle <= end)
        tick(sim);
}

static uint64_t sim_now_ns(const struct accel_transport *transport)
{
    return scale(accel_sim_cycles(transport), NS_PER_SECOND, transport->clock_hz);
}

static void sim_close(struct accel_transport *transport)
{
    struct sim *sim = (struct sim *)transport;
    if (sim->design)
        sim->model->destroy(sim->design);
    if (sim->library)
        dlclose(sim->library);
    free(sim);
}

static void connect_design(struct sim *sim, const struct accel_fabric *fabric)
{
    sim->memory = (struct sim_memory){
        .bytes = sim->device_view,
        .length = MEMORY_BYTES,
        .base = sim->model->address_bits > 32 ? HIGH_BASE : LOW_BASE,
        .bus_bytes = sim->model->bus_bytes,
        .latency_cycles = fabric->memory_latency_cycles,
    };
    sim->transport = (struct accel_transport){
        .clock_hz = fabric->clock_hz,
        .memory = sim->cpu_view,
        .memory_bytes = MEMORY_BYTES,
        .bus_address = sim->memory.base,
        .read = sim_read,
        .write = sim_write,
        .to_device = sim_to_device,
        .to_cpu = sim_to_cpu,
        .wait = sim_wait,
        .now_ns = sim_now_ns,
        .close = sim_close,
    };
    reset_fabric(sim);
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
    sim->library = dlopen(model, RTLD_NOW | RTLD_LOCAL);
    sim->model = sim->library ? dlsym(sim->library, NAME_OF(SIM_MODEL_SYMBOL)) : NULL;
    sim->design = sim->model ? sim->model->create() : NULL;
    if (!sim->design) {
        sim_close(&sim->transport);
        return ACCEL_NO_DEVICE;
    }
    connect_design(sim, fabric);
    *transport = &sim->transport;
    return ACCEL_OK;
}

void accel_sim_inject(struct accel_transport *transport, const struct accel_sim_faults *faults)
{
    ((struct sim *)transport)->memory.faults = *faults;
}

uint64_t accel_sim_cycles(const struct accel_transport *transport)
{
    return ((const struct sim *)transport)->cycle;
}
