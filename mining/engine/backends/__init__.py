"""One module for each kind of cluster."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Submitted:
    """A job that runs on its own from here on."""

    id: str
    log: str  # a file, or the command that prints it
    cancel: str  # the command that ends it
