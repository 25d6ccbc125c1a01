/* What bringing a board up needs to know. All leave the engines reset. */
#include "device.h"

#include <string.h>

#define CLOCK_WINDOW_NS 200000000u
#define INTERRUPT_PATIENCE_NS 2000000000u
#define SETTLING_NS 10000000u

enum accel_status accel_reset(struct accel *device)
{
    accel_drain(device);
    memset(device->owners, 0, sizeof device->owners);
    return accel_restart(device);
}

/* To the loopback engine and the sink, so that memory has no part in it. */
static void ask_for_output(struct accel *device, uint32_t length)
{
    accel_write(device, SHELL_IN_LENGTH, 0);
    accel_write(device, SHELL_OUT_LENGTH, length);
    accel_write(device, SHELL_SUBMIT, SHELL_SUBMIT_SINK);
}

/* The low words do: a window is far shorter than their period. */
static uint32_t cycles_so_far(const struct accel *device)
{
    return accel_read(device, SHELL_COMPUTE_CYCLES) + accel_read(device, SHELL_SETUP_CYCLES) +
           accel_read(device, SHELL_INPUT_STALL_CYCLES) +
           accel_read(device, SHELL_OUTPUT_STALL_CYCLES);
}

enum accel_status accel_measure_clock(struct accel *device, uint64_t *hz)
{
    enum accel_status status = accel_reset(device);
    if (status)
        return status;
    /* With no input this never ends, and each of its cycles is counted. */
    ask_for_output(device, 16);
    /* The times enclose the readings, so a pause can only make the clock look slower. */
    uint64_t start = accel_now_ns(device);
    uint32_t first = cycles_so_far(device), cycles;
    uint64_t elapsed;
    do {
        device->transport->wait(device->transport, SETTLING_NS);
        cycles = cycles_so_far(device) - first;
        elapsed = accel_now_ns(device) - start;
    } while (elapsed < CLOCK_WINDOW_NS);
    *hz = (uint64_t)cycles * 1000000000u / elapsed;
    return accel_restart(device);
}

enum accel_status accel_try_interrupt(struct accel *device)
{
    enum accel_status status = accel_reset(device);
    if (status)
        return status;
    accel_write(device, SHELL_INTERRUPT, SHELL_INTERRUPT_ENABLE);
    /* Takes any interrupt from before, which would end the real wait early. */
    device->transport->wait(device->transport, SETTLING_NS);
    uint64_t start = accel_now_ns(device);
    ask_for_output(device, 0);
    device->transport->wait(device->transport, INTERRUPT_PATIENCE_NS);
    bool came = accel_now_ns(device) - start < INTERRUPT_PATIENCE_NS;
    status = accel_restart(device);
    return came ? status : ACCEL_TIMEOUT;
}
