#include "axi_memory.h"

#include <string.h>

#define AXI3_MAX_WORDS 16u
#define AXI_BOUNDARY 4096u

static bool pauses(struct sim_memory *memory)
{
    struct accel_sim_faults *faults = &memory->faults;
    if (!faults->stall_percent)
        return false;
    /* The linear congruential generator of Numerical Recipes; its high bits are the good ones. */
    faults->seed = faults->seed * 1664525u + 1013904223u;
    return (faults->seed >> 16) % 100 < faults->stall_percent;
}

static bool is_legal(const struct sim_memory *memory, const struct sim_address_pins *pins)
{
    size_t length = pins->words * memory->bus_bytes;
    uint64_t offset = pins->address - memory->base;
    return pins->words <= AXI3_MAX_WORDS && pins->address % AXI_BOUNDARY + length <= AXI_BOUNDARY &&
           offset <= memory->length - length;
}

static void accept(struct sim_memory *memory, struct sim_bursts *bursts,
                   struct sim_address_pins *pins, uint64_t cycle)
{
    pins->ready =
        pins->valid && bursts->accepted - bursts->retired < SIM_MAX_BURSTS && !pauses(memory);
    if (pins->ready)
        bursts->ring[bursts->accepted++ % SIM_MAX_BURSTS] = (struct sim_burst){
            .address = pins->address,
            .due_cycle = cycle + memory->latency_cycles,
            .words_left = pins->words,
            .failed = !is_legal(memory, pins),
        };
}

/* The burst's next word, or NULL if it has failed. */
static uint8_t *advance(struct sim_memory *memory, struct sim_burst *burst)
{
    uint8_t *word = burst->failed ? NULL : memory->bytes + (burst->address - memory->base);
    burst->address += memory->bus_bytes;
    burst->words_left--;
    return word;
}

static void send_read_data(struct sim_memory *memory, struct sim_memory_pins *pins, uint64_t cycle)
{
    struct sim_bursts *reads = &memory->reads;
    struct sim_burst *burst = &reads->ring[reads->retired % SIM_MAX_BURSTS];
    pins->read_valid =
        reads->retired != reads->accepted && cycle >= burst->due_cycle && !pauses(memory);
    if (!pins->read_valid)
        return;
    const uint8_t *word = advance(memory, burst);
    pins->read_error = sim_strikes(&memory->faults.read_error_word) || !word;
    if (!pins->read_error)
        memcpy(pins->read_data, word, memory->bus_bytes);
    pins->read_last = !burst->words_left;
    reads->retired += pins->read_last;
}

static void take_write_data(struct sim_memory *memory, struct sim_memory_pins *pins, uint64_t cycle)
{
    struct sim_bursts *writes = &memory->writes;
    struct sim_burst *burst = &writes->ring[writes->filled % SIM_MAX_BURSTS];
    pins->write_ready = pins->write_valid && writes->filled != writes->accepted && !pauses(memory);
    if (!pins->write_ready)
        return;
    if (sim_strikes(&memory->faults.write_error_word) ||
        pins->write_last != (burst->words_left == 1))
        burst->failed = true;
    uint8_t *word = advance(memory, burst);
    for (unsigned i = 0; word && i < memory->bus_bytes; i++)
        if (pins->write_strobes >> i & 1)
            word[i] = pins->write_data[i];
    if (!burst->words_left) {
        burst->due_cycle = cycle + memory->latency_cycles;
        writes->filled++;
    }
}

static void respond(struct sim_memory *memory, struct sim_memory_pins *pins, uint64_t cycle)
{
    struct sim_bursts *writes = &memory->writes;
    const struct sim_burst *burst = &writes->ring[writes->retired % SIM_MAX_BURSTS];
    pins->response_valid =
        writes->retired != writes->filled && cycle >= burst->due_cycle && !pauses(memory);
    pins->response_error = burst->failed;
    writes->retired += pins->response_valid;
}

/* The order keeps each answer at least a cycle after its cause, as AXI demands. */
void sim_memory_step(struct sim_memory *memory, struct sim_memory_pins *pins, uint64_t cycle)
{
    send_read_data(memory, pins, cycle);
    accept(memory, &memory->reads, &pins->read, cycle);
    respond(memory, pins, cycle);
    accept(memory, &memory->writes, &pins->write, cycle);
    take_write_data(memory, pins, cycle);
}

void sim_memory_reset(struct sim_memory *memory)
{
    memory->reads = memory->writes = (struct sim_bursts){0};
}
