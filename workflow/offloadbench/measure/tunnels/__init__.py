"""Links between two ends, the tunnels over them, and the traffic through those."""
