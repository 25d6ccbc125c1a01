/* The agent's one accelerator: simulated if the option `model` names a design, else behind UIO. */
#ifndef AGENT_HARDWARE_H
#define AGENT_HARDWARE_H

#include "accel.h"

/* Opens it at the first call, and fails unless it holds the design of the option `build_hash`. */
struct accel *hardware(void);
/* Fails with the driver's own reason, unless `status` is success. */
void need_driver(enum accel_status status, const char *what);

/* Resets the simulated fabric that many cycles from now. Zero calls that off. */
void hardware_reset_in(uint32_t cycles);

/* An engine's hooks. */
uint64_t hardware_now_ns(void);
void hardware_clear_counters(void);
void hardware_record_counters(void);

#endif
