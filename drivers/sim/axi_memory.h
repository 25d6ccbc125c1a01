/*
 * The memory behind the DMA port. It answers each burst after a fixed latency, in order, and moves
 * a word a cycle in each direction.
 */
#ifndef ACCEL_AXI_MEMORY_H
#define ACCEL_AXI_MEMORY_H

#include "model.h"
#include "sim.h"

/* Bursts under way in each direction: as many as the shell issues. */
#define SIM_MAX_BURSTS 16u

struct sim_burst {
    uint64_t address, due_cycle;
    unsigned words_left;
    bool failed;
};

/* Free-running counts of the bursts that were accepted, have had their data, and are over. */
struct sim_bursts {
    struct sim_burst ring[SIM_MAX_BURSTS];
    unsigned accepted, filled, retired;
};

struct sim_memory {
    uint8_t *bytes;
    size_t length;
    uint64_t base;
    unsigned bus_bytes;
    uint32_t latency_cycles;
    struct accel_sim_faults faults;
    struct sim_bursts reads, writes;
};

/* Sets the memory's pins for the coming clock edge, and does what that edge will transfer. */
void sim_memory_step(struct sim_memory *memory, struct sim_memory_pins *pins, uint64_t cycle);
void sim_memory_reset(struct sim_memory *memory);

/* Counts a fault down, and says whether its time has come. */
static inline bool sim_strikes(uint32_t *countdown)
{
    return *countdown && --*countdown == 0;
}

#endif
