/* Generated from chacha20.yaml. Registers are byte offsets, fields are masks. */
#ifndef ACCEL_CHACHA20_REGISTERS_H
#define ACCEL_CHACHA20_REGISTERS_H

#define CHACHA20_ID 33u
#define CHACHA20_KEY 0x0u
#define CHACHA20_KEY_WORDS 8u
#define CHACHA20_IV 0x20u
#define CHACHA20_IV_WORDS 4u
#define CHACHA20_FEATURE_KEYSTREAM_ONLY 0x1u

#endif
