"""The commands and the workflow's jobs: the only part that knows both measuring and reading."""
