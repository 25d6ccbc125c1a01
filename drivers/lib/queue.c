/* Runs requests, by DMA or through registers, and recovers when the hardware fails. */
#include "device.h"

#include <string.h>

#define BEAT_BYTES 16u
/* What is read from a design that is gone, or was reset in mid-read. */
#define NO_ANSWER UINT32_MAX
/* How long a busy memory may keep the DMA waiting: a millisecond at 100 MHz. */
#define PATIENCE_CYCLES 100000u
/* On a Cortex-A9, reading the clock is a system call. So a wait of usual length does without. */
#define POLLS_BEFORE_CLOCK 4096u

/* Tells a slow request from a dead one: only the second moves no byte for a whole period. */
struct watchdog {
    uint64_t period_ns, deadline_ns;
    uint64_t progress;
    unsigned looks_left;
};

static struct watchdog start_watchdog(const struct accel *device, uint32_t quiet_cycles)
{
    uint64_t cycles = (uint64_t)quiet_cycles + PATIENCE_CYCLES;
    bool sleeps = device->has_dma && !device->transport->polls;
    return (struct watchdog){cycles * device->cycle_ns, 0, UINT64_MAX,
                             sleeps ? 1 : POLLS_BEFORE_CLOCK};
}

static bool has_stalled(const struct accel *device, struct watchdog *watchdog, uint32_t status)
{
    if (watchdog->looks_left) {
        watchdog->looks_left--;
        return false;
    }
    if (!watchdog->deadline_ns)
        watchdog->deadline_ns = accel_now_ns(device) + watchdog->period_ns;
    if (accel_now_ns(device) < watchdog->deadline_ns)
        return false;
    uint32_t moved = accel_read(device, SHELL_BYTES_IN);
    moved += accel_read(device, SHELL_BYTES_OUT);
    uint64_t progress = (uint64_t)(status & SHELL_STATUS_PENDING) << 32 | moved;
    bool stalled = progress == watchdog->progress;
    watchdog->progress = progress;
    watchdog->deadline_ns = accel_now_ns(device) + watchdog->period_ns;
    return stalled;
}

/* The caller reads STATUS after this, so an event between the two is not lost. */
static void sleep_until_event(const struct accel *device, const struct watchdog *watchdog)
{
    if (device->transport->polls)
        return;
    device->transport->wait(device->transport, watchdog->period_ns);
    accel_write(device, SHELL_CONTROL, SHELL_CONTROL_ACKNOWLEDGE);
}

enum accel_status accel_restart(struct accel *device)
{
    struct watchdog watchdog = start_watchdog(device, 0);
    device->rings = (struct accel_rings){0};
    accel_write(device, SHELL_INTERRUPT, device->has_dma ? SHELL_INTERRUPT_ENABLE : 0);
    accel_write(device, SHELL_CONTROL, SHELL_CONTROL_ABORT);
    uint32_t status;
    while ((status = accel_read(device, SHELL_STATUS)) & SHELL_STATUS_DRAINING) {
        /* The shell then stays halted, and the next request comes back here. */
        if (has_stalled(device, &watchdog, status))
            return ACCEL_TIMEOUT;
        sleep_until_event(device, &watchdog);
    }
    accel_write(device, SHELL_CONTROL, SHELL_CONTROL_RESUME | SHELL_CONTROL_ACKNOWLEDGE);
    return ACCEL_OK;
}

static void mark_failed(struct accel_session *session, enum accel_status cause)
{
    if (session && !session->status)
        session->status = cause;
}

static enum accel_status recover(struct accel *device, enum accel_status cause)
{
    mark_failed(device->active, cause);
    for (size_t slot = 0; slot < SHELL_ENGINES_WORDS; slot++) {
        struct accel_session *owner = device->owners[slot];
        if (owner && owner->in_message && owner->ops->save)
            mark_failed(owner, cause);
        device->owners[slot] = NULL;
    }
    device->in_flight = 0;
    accel_restart(device);
    return cause;
}

static enum accel_status halt_cause(uint32_t status)
{
    if (!(status & SHELL_STATUS_HALTED))
        return ACCEL_OK;
    if (status == NO_ANSWER)
        return ACCEL_NO_DEVICE;
    if (status & SHELL_STATUS_BUS_ERROR)
        return ACCEL_BUS_ERROR;
    if (status & SHELL_STATUS_BAD_DESCRIPTOR)
        return ACCEL_BAD_DESCRIPTOR;
    return status & SHELL_STATUS_DRAINING ? ACCEL_TIMEOUT : ACCEL_NO_DEVICE;
}

void accel_confirm(struct accel *device)
{
    enum accel_status cause = halt_cause(accel_read(device, SHELL_STATUS));
    if (cause)
        recover(device, cause);
}

static size_t stored_length(const struct accel_request *request)
{
    return request->to_sink ? 0 : request->out_length;
}

static void retire_oldest(struct accel *device)
{
    struct accel_request *request = &device->queue[device->oldest];
    const struct accel_session *session = device->active;
    device->oldest = (device->oldest + 1) % SHELL_QUEUE_DEPTH;
    device->in_flight--;
    if (!request->destination)
        return;
    if (device->has_dma)
        accel_to_cpu(device, accel_place_of(device, request->output), request->out_length);
    if (session->ops->combine) {
        session->ops->combine(session, request->position, request->input, request->output,
                              request->out_length);
        request->clean_bytes = 0;
    }
    memcpy(request->destination, request->output + request->skip, request->wanted);
}

/* Waits until at most `limit` requests are in flight. */
static enum accel_status wait_for(struct accel *device, unsigned limit)
{
    if (device->in_flight <= limit)
        return ACCEL_OK;
    struct watchdog watchdog = start_watchdog(device, device->active->quiet_cycles);
    for (;;) {
        uint32_t status = accel_read(device, SHELL_STATUS);
        if (halt_cause(status))
            return recover(device, halt_cause(status));
        while (device->in_flight > (status & SHELL_STATUS_PENDING))
            retire_oldest(device);
        if (device->in_flight <= limit)
            return ACCEL_OK;
        if (has_stalled(device, &watchdog, status))
            return recover(device, ACCEL_TIMEOUT);
        if (device->has_dma)
            sleep_until_event(device, &watchdog);
    }
}

enum accel_status accel_drain(struct accel *device)
{
    return wait_for(device, 0);
}

enum accel_status accel_drain_rings(struct accel *device)
{
    uint32_t rung = device->rings.written % (2 * SHELL_RING_ENTRIES);
    struct watchdog watchdog = start_watchdog(device, 0);
    accel_write(device, SHELL_RING_DOORBELL, rung);
    for (;;) {
        uint32_t status = accel_read(device, SHELL_STATUS);
        if (halt_cause(status))
            return recover(device, halt_cause(status));
        if ((status & SHELL_STATUS_RING_DONE) >> SHELL_STATUS_RING_DONE_SHIFT == rung)
            return ACCEL_OK;
        if (has_stalled(device, &watchdog, status))
            return recover(device, ACCEL_TIMEOUT);
        sleep_until_event(device, &watchdog);
    }
}

struct accel_request *accel_next_request(struct accel_session *session)
{
    struct accel *device = session->device;
    if (session->status || wait_for(device, SHELL_QUEUE_DEPTH - 1))
        return NULL;
    unsigned place = (device->oldest + device->in_flight) % SHELL_QUEUE_DEPTH;
    struct accel_request *request = &device->queue[place];
    *request = (struct accel_request){
        .input = request->input, .output = request->output, .clean_bytes = request->clean_bytes};
    return request;
}

static void hand_over(struct accel *device, struct accel_request *request)
{
    if (request->in_length) {
        size_t input = accel_place_of(device, request->input);
        accel_to_device(device, input, request->in_length, true);
        accel_write_address(device, SHELL_SOURCE, input);
    }
    if (stored_length(request)) {
        size_t output = accel_place_of(device, request->output);
        /* A dirty cache line would later be written over the DMA's bytes. */
        if (request->clean_bytes < request->out_length) {
            request->clean_bytes = request->out_length;
            accel_to_device(device, output, request->out_length, false);
        }
        accel_write_address(device, SHELL_DESTINATION, output);
    }
}

/* Without a DMA, the CPU feeds and empties the running request until it is done. */
static void move_by_hand(struct accel *device, const struct accel_request *request)
{
    size_t in_length = accel_round_up(request->in_length, BEAT_BYTES), put = 0;
    size_t out_length = accel_round_up(stored_length(request), BEAT_BYTES), taken = 0;
    struct watchdog watchdog = start_watchdog(device, device->active->quiet_cycles);
    while (put < in_length || taken < out_length) {
        uint32_t status = accel_read(device, SHELL_STATUS);
        enum accel_status cause = halt_cause(status);
        if (cause || has_stalled(device, &watchdog, status)) {
            recover(device, cause ? cause : ACCEL_TIMEOUT);
            return;
        }
        uint32_t room = (status & SHELL_STATUS_PIO_ROOM) >> SHELL_STATUS_PIO_ROOM_SHIFT;
        uint32_t ready = (status & SHELL_STATUS_PIO_READY) >> SHELL_STATUS_PIO_READY_SHIFT;
        for (; room && put < in_length; room--, put += 4)
            accel_write(device, SHELL_PIO_IN, accel_load_le32(request->input + put));
        for (; ready && taken < out_length; ready--, taken += 4)
            accel_store_le32(request->output + taken, accel_read(device, SHELL_PIO_OUT));
    }
    accel_drain(device);
}

void accel_enqueue(struct accel_session *session, struct accel_request *request)
{
    struct accel *device = session->device;
    accel_use_buffers(device, request->in_length);
    accel_use_buffers(device, request->out_length);
    if (device->has_dma)
        hand_over(device, request);
    accel_write(device, SHELL_IN_LENGTH, (uint32_t)request->in_length);
    accel_write(device, SHELL_OUT_LENGTH, (uint32_t)request->out_length);
    uint32_t submit = request->command | session->slot << SHELL_SUBMIT_SLOT_SHIFT;
    if (request->to_sink)
        submit |= SHELL_SUBMIT_SINK | (uint32_t)request->skip << SHELL_SUBMIT_SKIP_SHIFT;
    accel_write(device, SHELL_SUBMIT, submit);
    device->in_flight++;
    if (!device->has_dma)
        move_by_hand(device, request);
}

static void wipe_buffer(struct accel *device, uint8_t *buffer)
{
    accel_wipe(buffer, device->used_bytes);
    if (device->has_dma)
        accel_to_device(device, accel_place_of(device, buffer), device->used_bytes, true);
}

void accel_use_buffers(struct accel *device, size_t length)
{
    if (length > device->used_bytes)
        device->used_bytes = accel_round_up(length, BEAT_BYTES);
}

void accel_wipe_buffers(struct accel *device)
{
    for (size_t i = 0; i < SHELL_QUEUE_DEPTH && device->used_bytes; i++) {
        wipe_buffer(device, device->queue[i].input);
        wipe_buffer(device, device->queue[i].output);
    }
    device->used_bytes = 0;
}
