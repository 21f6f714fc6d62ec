"""The folders that a run works in, for as long as it lasts."""

from __future__ import annotations

import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from mining.engine.scratch import Scratch
from mining.engine.tasks import Engine
from mining.engine.workspace import Workspace
from mining.errors import InputError, MiningError
from mining.pipeline.plan import Plan
from mining.store.folder import Folder


@contextmanager
def working(plan: Plan, engine: Engine) -> Iterator[Workspace]:
    """Scratch goes when the run ends. What it finished in its own folder stays, for a restart to find."""
    if plan.out.is_local or not engine.shares_disk:
        scratch = plan.out / f"{plan.run_folder}/scratch-{uuid.uuid4().hex[:8]}"
    else:
        scratch = Folder.at(tempfile.mkdtemp(prefix="headlines-"))
    try:
        plan.out.write_bytes(f"{plan.run_folder}/started", b"\n")
    except OSError as error:
        raise InputError(f"{plan.out}: cannot write there: {error.strerror}. Choose another --out.") from error
    try:
        yield Workspace(plan.settings, plan.out, plan.run_folder, Scratch(scratch))
    finally:
        with suppress(OSError, MiningError):
            scratch.remove()
