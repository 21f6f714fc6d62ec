"""Claiming a run's folder in OUT, and clearing up when the run ends."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from mining.corpus.workspace import Workspace
from mining.engine.storage import Allowance, OnMachine, Storage
from mining.engine.tasks import Engine
from mining.errors import ConflictError, InputError, MiningError
from mining.ingest.plan import INPUT_BYTES_A_ROW, Plan
from mining.interpreter import shares_freed_memory
from mining.pipeline.preflight import check_workers
from mining.store.attempts import Attempt, attempting, attempts, honours_conditions, rivals
from mining.store.commits import commit_numbers, overtaken, read_commit
from mining.store.folder import Folder
from mining.store.pruning import discard, remove_scratch, tidy

logger = logging.getLogger(__name__)

_FEWEST_PARTITION_ROWS = 8_192  # below this, a task costs more than its work
_BYTES_HELD_A_ROW = 1_792  # of the partition size: about what the tasks that run take themselves


@contextmanager
def working(plan: Plan, engine: Engine) -> Iterator[tuple[Storage, Workspace]]:
    """Scratch goes when the run ends. What it has finished stays only if it is published or a restart could use it."""
    out = plan.out
    is_new = out.is_local and not os.path.exists(out.url)
    is_restart = can_resume = bool((out / plan.run_folder).names())
    try:
        with _claiming(plan) as attempt:
            try:
                storage = _storage(plan, engine, attempt)
                workspace = Workspace(plan.settings, out, plan.run_folder, _partition_rows(plan, engine), plan.command)
                check_workers(storage, plan.sources, workspace, attempt.path)
                yield storage, workspace
                can_resume = False
            except BaseException as error:
                can_resume = is_restart if isinstance(error, InputError) else not isinstance(error, ConflictError)
                with suppress(Exception):
                    engine.halt()
                if isinstance(error, KeyboardInterrupt):
                    with _if_possible():
                        tidy(out)  # it may have come between the commit and the copy of the report
                raise
            finally:
                with _if_possible():
                    remove_scratch(out, attempt)
    finally:
        with _if_possible():
            if not can_resume:
                discard(out, plan.run_id)
        if is_new:
            with suppress(OSError):
                os.rmdir(out.url)


@contextmanager
def _claiming(plan: Plan) -> Iterator[Attempt]:
    out = plan.out
    with ExitStack() as stack:
        try:
            tidy(out)  # now and not at the end, as a killed run's scratch may be what filled the disk
            attempt = stack.enter_context(attempting(out, plan.run_id, "work"))
        except OSError as error:
            raise InputError(f"{out}: cannot write there: {error.strerror or error}. Choose another --out.") from None
        if not honours_conditions(out, attempt):
            _work_alone(out, attempt)
        while rivals(out, attempt, "clear"):
            time.sleep(0.2)
        _check_not_overtaken(plan)
        yield attempt


def _storage(plan: Plan, engine: Engine, attempt: Attempt) -> Storage:
    if not engine.shares_disk:
        from mining.engine.on_workers import OnWorkers

        return OnWorkers(engine, plan.out / attempt.scratch)
    size = plan.settings.partition_size * _BYTES_HELD_A_ROW
    is_worth_it = plan.input_bytes < size / 3  # most of a larger corpus would go to files in any case
    allowance = Allowance(size) if engine.client is None and shares_freed_memory() and is_worth_it else None
    if plan.out.is_local or not attempt.local_scratch:
        return OnMachine(engine, plan.out / attempt.scratch, allowance)
    os.mkdir(attempt.local_scratch.url, 0o700)
    return OnMachine(engine, attempt.local_scratch, allowance)


def _partition_rows(plan: Plan, engine: Engine) -> int:
    """Few enough to give each core a partition. A power of two, so that a restart on similar workers agrees."""
    cluster = plan.settings.cluster
    asked = cluster.size[0] * cluster.size[1] if cluster.kind in ("slurm", "kubernetes") else 0  # some may be queued
    rows = plan.input_bytes // INPUT_BYTES_A_ROW // max(engine.cores, asked)
    return min(plan.settings.partition_size, 1 << max(rows, _FEWEST_PARTITION_ROWS).bit_length() - 1)


def _work_alone(out: Folder, attempt: Attempt) -> None:
    """A store that cannot settle a race must not see one."""
    logger.warning("%s has no hard links or conditional writes, so only one run at a time may work there.", out)
    if any(other.is_live and other.purpose == "work" and other.run_id != attempt.run_id for other in attempts(out)):
        raise ConflictError(
            f"{out}: another run is at work there, and it has no hard links or conditional writes. Run again later."
        )


def _check_not_overtaken(plan: Plan) -> None:
    """Waiting for workers can take long enough for another run to publish."""
    numbers = commit_numbers(plan.out)
    if max(numbers, default=0) < plan.commit:
        return
    if plan.commit not in numbers or read_commit(plan.out, plan.commit).manifest.run_id != plan.run_id:
        raise overtaken(plan.out, plan.commit)


@contextmanager
def _if_possible() -> Iterator[None]:
    """Failing to clean up must not hide the run's own outcome."""
    try:
        yield
    except (OSError, MiningError) as error:
        logger.debug("Some files are left for `headlines prune`: %s", error)
