/* One step of bringing the hardware up. Each begins by checking the design's identity. */
#include <stdlib.h>
#include <string.h>

#include "../core/data.h"
#include "../core/options.h"
#include "../core/record.h"
#include "hardware.h"

#define LOOPED_BYTES (16 * 1024)

static void loop_back(void)
{
    uint8_t *in = allocate(LOOPED_BYTES), *out = allocate(LOOPED_BYTES);
    generate(in, LOOPED_BYTES, 0);
    struct accel_session *session;
    need_driver(accel_session_open(hardware(), &(struct accel_key){0}, &session), "start");
    need_driver(accel_begin(session, NULL, NULL, 0), "begin a message");
    need_driver(accel_submit(session, in, out, LOOPED_BYTES), "submit a request");
    need_driver(accel_finish(session, NULL), "complete a request");
    if (memcmp(in, out, LOOPED_BYTES))
        fail("the bytes came back changed");
    accel_session_close(session);
    free(in);
    free(out);
}

COMMAND(bring_up)
{
    const char *step = option_text("step");
    uint64_t hz;
    if (!strcmp(step, "clock")) {
        need_driver(accel_measure_clock(hardware(), &hz), "count cycles");
        record_count("clock_hz", hz);
    } else if (!strcmp(step, "interrupt")) {
        if (accel_try_interrupt(hardware()))
            fail("a request ended, and no interrupt came");
    } else if (!strcmp(step, "loopback")) {
        loop_back();
    } else {
        hardware();
    }
}
