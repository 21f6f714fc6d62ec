"""The failures that users can act on, each with its exit status."""


class MiningError(Exception):
    """A failure whose message names the place, the cause and the way out."""

    exit_status = 1


class InputError(MiningError):
    """Bad input or settings."""

    exit_status = 2


class ConflictError(MiningError):
    """Another run published to the same place first."""

    exit_status = 3
