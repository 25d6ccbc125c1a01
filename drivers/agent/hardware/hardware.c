#include "hardware.h"

#include <string.h>

#include "../core/options.h"
#include "../core/record.h"
#include "../engines/engine.h"
#include "sim.h"
#include "transport.h"

static struct accel *device;
static struct accel_transport *transport;

void need_driver(enum accel_status status, const char *what)
{
    if (status != ACCEL_OK)
        fail("the driver could not %s: %s", what, accel_strerror(status));
}

struct accel *hardware(void)
{
    if (device)
        return device;
    if (has_option("model")) {
        struct accel_fabric fabric = {
            .clock_hz = option_count("clock_hz"),
            .memory_latency_cycles = option_count("memory_latency_cycles"),
        };
        need_driver(accel_sim_open(option_text("model"), &fabric, &transport),
                    "load the simulation");
    } else {
        bool polling = !strcmp(option_text("completion"), "polling");
        need_driver(accel_uio_open(polling, &transport), "reach the hardware through UIO");
    }
    need_driver(accel_open(transport, &device), "open the device");
    need_design(accel_build_hash(device));
    return device;
}

void hardware_reset_in(uint32_t cycles)
{
    if (!has_option("model"))
        fail("only a simulation can be reset in mid-message");
    accel_sim_inject(transport, &(struct accel_sim_faults){.reset_cycle = cycles});
}

uint64_t hardware_now_ns(void)
{
    return accel_now_ns(device);
}

void hardware_clear_counters(void)
{
    need_driver(accel_clear_counters(device), "clear the counters");
}

void hardware_record_counters(void)
{
    struct accel_counters counters;
    need_driver(accel_read_counters(device, &counters), "read the counters");
    record_count("bytes_in", counters.bytes_in);
    record_count("bytes_out", counters.bytes_out);
    record_count("sink_bytes", counters.sink_bytes);
    record_count("sink_checksum", counters.sink_checksum);
    record_count("compute_cycles", counters.compute_cycles);
    record_count("input_stall_cycles", counters.input_stall_cycles);
    record_count("output_stall_cycles", counters.output_stall_cycles);
    record_count("setup_cycles", counters.setup_cycles);
    if (transport->memory_kind)
        record_text("driver", transport->memory_kind);
}
