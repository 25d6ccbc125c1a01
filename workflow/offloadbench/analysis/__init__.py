"""Results in, results out, with no I/O. Only this package makes modelled figures."""
