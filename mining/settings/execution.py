"""Where the work is done. None of this changes a result."""

from typing import Annotated

from pydantic import Field

from mining.settings.base import Group, Scope


class ExecutionSettings(Group):
    """Where it runs"""

    workers: Annotated[int | None, Scope.THIS_RUN] = Field(
        None, ge=0, le=1024, description="local worker processes; 0 for threads (default: by cores and input size)"
    )
    scheduler: Annotated[str | None, Scope.THIS_RUN] = Field(None, description="the address of a Dask cluster")
