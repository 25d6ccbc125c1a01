/* The boundary between the C transport and a Verilated design in a shared library. */
#ifndef ACCEL_MODEL_H
#define ACCEL_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#define SIM_MAX_BUS_BYTES 32
/* The number changes with the structures below, so that a stale library is refused. */
#define SIM_MODEL_SYMBOL accel_model_2

/* The AXI4-Lite port. Responses are always accepted. */
struct sim_register_pins {
    /* To the design. */
    bool write_valid, read_valid;
    uint32_t address, write_data;
    /* From it. */
    bool write_ready, read_ready, responded;
    uint32_t read_data;
};

struct sim_address_pins {
    bool ready; /* to the design */
    bool valid;
    uint64_t address;
    unsigned words;
};

/* The AXI4 port. The shell is always ready for read data and for responses. */
struct sim_memory_pins {
    struct sim_address_pins read, write;
    /* To the design. */
    bool read_valid, read_last, read_error, write_ready, response_valid, response_error;
    uint8_t read_data[SIM_MAX_BUS_BYTES];
    /* From it. */
    bool write_valid, write_last;
    bool is_cached; /* its reads and writes ask to be allocated in the caches */
    uint32_t write_strobes;
    uint8_t write_data[SIM_MAX_BUS_BYTES];
};

struct sim_pins {
    bool reset, interrupt;
    struct sim_register_pins registers;
    struct sim_memory_pins memory;
};

struct sim_model {
    unsigned bus_bytes, address_bits;
    void *(*create)(void);
    void (*destroy)(void *design);
    /* One clock edge. No output of the shell depends on an input of the same cycle. */
    void (*tick)(void *design, struct sim_pins *pins);
};

#endif
