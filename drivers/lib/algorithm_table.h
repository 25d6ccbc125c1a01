/* One line for each `struct accel_ops`. The first that an engine of the design supports is used. */
ACCEL_ALGORITHM(accel_loopback)
ACCEL_ALGORITHM(accel_aes_ecb)
ACCEL_ALGORITHM(accel_aes_cbc)
ACCEL_ALGORITHM(accel_aes_ctr)
ACCEL_ALGORITHM(accel_aes_gcm)
