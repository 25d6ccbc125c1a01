"""The places where samples are taken: a machine, the virtual board or a simulation."""
