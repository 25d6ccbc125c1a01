/* The engine that hands its input back. */
#include "algorithm.h"
#include "loopback_registers.h"

static enum accel_status open_loopback(struct accel_session *session)
{
    session->block_bytes = 1;
    return ACCEL_OK;
}

const struct accel_ops accel_loopback = {
    .algorithm = ACCEL_LOOPBACK,
    .engine_id = LOOPBACK_ID,
    .flow = ACCEL_FLOW_BLOCKS,
    .open = open_loopback,
};
