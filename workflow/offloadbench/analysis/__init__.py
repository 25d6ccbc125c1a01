"""Data frames in, data frames out. Only this package makes modelled figures."""
