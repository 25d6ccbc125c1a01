/* One line for each `struct accel_ops`. The first that an engine of the design supports is used. */
ACCEL_ALGORITHM(accel_loopback)
