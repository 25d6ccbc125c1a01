"""Results over many runs: their series, changes, alarms and dashboard."""
