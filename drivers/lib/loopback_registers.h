/* Generated from loopback.yaml. Registers are byte offsets, fields are masks. */
#ifndef ACCEL_LOOPBACK_REGISTERS_H
#define ACCEL_LOOPBACK_REGISTERS_H

#define LOOPBACK_ID 1u

#endif
