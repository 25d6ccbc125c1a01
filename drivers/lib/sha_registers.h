/* Generated from sha.yaml. Registers are byte offsets, fields are masks. */
#ifndef ACCEL_SHA_REGISTERS_H
#define ACCEL_SHA_REGISTERS_H

#define SHA_ID 32u
#define SHA_STATE 0x0u
#define SHA_STATE_WORDS 8u
#define SHA_INIT 0x20u
#define SHA_FEATURE_SHA1 0x1u
#define SHA_FEATURE_SHA256 0x2u

#endif
