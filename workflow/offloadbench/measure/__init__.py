"""Taking samples, and checking each before it counts."""
