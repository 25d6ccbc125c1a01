/* What tests can do to a transport from accel_sim_open(), beyond what a driver can. */
#ifndef ACCEL_SIM_H
#define ACCEL_SIM_H

#include "accel.h"

/* All zero is a healthy system. The counts start when this is set; each fault happens once. */
struct accel_sim_faults {
    uint32_t seed;
    uint32_t stall_percent;    /* how often each AXI channel pauses; 100 is a dead memory */
    uint32_t read_error_word;  /* this word that is read, counting from 1, gets an error */
    uint32_t write_error_word; /* and the burst of this word that is written */
    uint32_t reset_cycle;      /* the fabric is reset in this cycle */
    uint32_t lost_sync;        /* this sync does nothing, as if the driver had left it out */
};

/* What the driver has asked of the transport so far. */
struct accel_sim_tally {
    uint32_t writes, syncs, interrupts;
};

void accel_sim_inject(struct accel_transport *transport, const struct accel_sim_faults *faults);
struct accel_sim_tally accel_sim_tally(const struct accel_transport *transport);
uint64_t accel_sim_cycles(const struct accel_transport *transport);

#endif
