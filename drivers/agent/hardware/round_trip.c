/* The fixed costs of reaching the hardware: one register read, or one interrupt. */
#include <stdlib.h>
#include <string.h>

#include "../core/options.h"
#include "../core/record.h"
#include "device.h"
#include "hardware.h"

/* Between two looks at the clock, which on a small CPU is a system call. */
#define READS 256
#define PATIENCE_NS 2000000000u
#define NAP_NS 100000u

static uint64_t read_registers(struct accel *device)
{
    uint64_t start = hardware_now_ns();
    for (int i = 0; i < READS; i++)
        if (accel_read(device, SHELL_IDENTITY) != SHELL_MAGIC)
            fail("wrong output: the identity register changed between two reads");
    return hardware_now_ns() - start;
}

/* From the write that starts an empty request until this process is awake again. */
static uint64_t take_interrupt(struct accel *device)
{
    accel_write(device, SHELL_IN_LENGTH, 0);
    accel_write(device, SHELL_OUT_LENGTH, 0);
    uint64_t start = hardware_now_ns();
    accel_write(device, SHELL_SUBMIT, SHELL_SUBMIT_SINK);
    device->transport->wait(device->transport, PATIENCE_NS);
    uint64_t taken = hardware_now_ns() - start;
    if (taken >= PATIENCE_NS)
        fail("a request ended, and no interrupt came. Run `offloadbench doctor`.");
    need_driver(accel_restart(device), "reset the device");
    return taken;
}

/* A wait that never sleeps would pass for a very quick interrupt. */
static void need_real_sleep(struct accel *device)
{
    /* The first may be ended by an interrupt from before. */
    device->transport->wait(device->transport, NAP_NS);
    uint64_t start = hardware_now_ns();
    device->transport->wait(device->transport, NAP_NS);
    if (hardware_now_ns() - start < NAP_NS / 2)
        fail("a wait ended with no request under way. Check the interrupt in the device tree.");
}

COMMAND(round_trip)
{
    struct accel *device = hardware();
    bool is_register = !strcmp(option_text("op"), "register");
    uint64_t (*take)(struct accel *) = is_register ? read_registers : take_interrupt;
    need_driver(accel_restart(device), "reset the device");
    if (!is_register)
        need_real_sleep(device);
    take(device);

    uint64_t sample_ns = option_count("sample_ns"), start = hardware_now_ns(), timed_ns = 0;
    uint64_t requests = 0;
    do {
        timed_ns += take(device);
        requests += is_register ? READS : 1;
    } while (hardware_now_ns() - start < sample_ns);
    record_seconds("seconds", timed_ns);
    record_count("requests", requests);
}
