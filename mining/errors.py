"""The failures that users can act on, each with its exit status."""

import shlex


class MiningError(Exception):
    """A failure whose message names the place, the cause and the way out."""

    exit_status = 1


class InputError(MiningError):
    """Bad input or settings."""

    exit_status = 2


class ConflictError(MiningError):
    """Another run published to the same place first."""

    exit_status = 3


class DamageError(InputError):
    """A file of stored results is missing, or is not as it was written."""


def damaged(out: str, name: str, fault: str) -> DamageError:
    """For the file `name` within the results in `out`."""
    way_out = f"Rebuild it from the stored rows with `headlines update --out {shlex.quote(out)} --refit`."
    if "/documents/" in name or name.endswith("/ledgers/inputs.parquet"):
        way_out = (
            "It records what was read, and cannot be rebuilt. Restore it from a backup, or mine the inputs again with "
            f"`headlines run INPUT --out {shlex.quote(out)} --replace`."
        )
    return DamageError(f"{out}/{name}: this stored file is damaged: {fault}. {way_out}")
