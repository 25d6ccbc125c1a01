// What a simulation prints, and how it ends.
#ifndef ACCEL_CONSOLE_H
#define ACCEL_CONSOLE_H

// Thrown at $finish, $stop, $fatal and Verilator's own errors, once the log has the cause.
struct SimulationEnded {
};

#endif
