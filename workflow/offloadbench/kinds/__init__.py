"""One owner for each concept. Kinds return options and numbers, and never reach a machine."""
