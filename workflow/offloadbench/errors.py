"""The errors that reach the user as a message, never as a traceback."""


class OffloadbenchError(Exception):
    """Something went wrong. The message says what, where, and what to do next."""

    exit_status = 1


class BadInput(OffloadbenchError):
    """A file, an argument or a machine is not as it must be. Nothing has been measured."""

    exit_status = 2


class MissingTool(OffloadbenchError):
    """A program or library is not installed, so the cells that need it are skipped."""
