"""Who is at work in OUT. Each process keeps a small file fresh there, so that others can tell it from a dead one."""

from __future__ import annotations

import logging
import os
import re
import socket
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import psutil
from pydantic import ValidationError

from mining.errors import MiningError
from mining.store.folder import Folder
from mining.store.manifest import Record

logger = logging.getLogger(__name__)

FOLDER = "runs/active"
RUN_ID = r"\d{6,}-[0-9a-f]{16}"
SECONDS_TO_ABANDON = 600

_SECONDS_BETWEEN_BEATS = 30

Purpose = Literal["work", "clear"]


class Attempt(Record):
    """One process's turn at a run's folder: to do the work, or to clear it away."""

    run_id: str
    token: str
    purpose: Purpose
    machine: str
    pid: int
    temporary_folder: str
    beat: float

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.run_id}.{self.token}.json"

    @property
    def commit(self) -> int:
        return commit_of(self.run_id)

    @property
    def scratch(self) -> str:
        return f"runs/{self.run_id}/scratch-{self.token}"

    @property
    def local_scratch(self) -> Folder | None:
        """Its scratch outside OUT, if that would be on this machine."""
        return Folder.at(self.temporary_folder) / f"headlines-{self.token}" if self.machine == _machine() else None

    @property
    def is_live(self) -> bool:
        if self.machine == _machine():
            try:
                process = psutil.Process(self.pid)
                # A process that began after the last beat has only inherited the number.
                if process.status() == psutil.STATUS_ZOMBIE or process.create_time() > self.beat + 60:
                    return False
                if process.status() == psutil.STATUS_STOPPED:
                    return True  # suspended, and so unable to beat
            except psutil.NoSuchProcess:
                return False
            except psutil.AccessDenied:
                pass
        return time.time() - self.beat < SECONDS_TO_ABANDON


def commit_of(run_id: str) -> int:
    """The commit that a run would publish."""
    return int(run_id.partition("-")[0])


def attempts(out: Folder) -> list[Attempt]:
    found = []
    for path in out.paths_in(FOLDER):
        if re.fullmatch(rf"{FOLDER}/{RUN_ID}\.[0-9a-f]{{12}}\.json", path):
            with suppress(FileNotFoundError, ValidationError):
                if (attempt := Attempt.model_validate_json(out.read_bytes(path))).path == path:
                    found.append(attempt)
    return found


def rivals(out: Folder, own: Attempt, purpose: Purpose) -> list[Attempt]:
    """The other live attempts at the same run. Each side announces itself and then looks, so one sees the other."""
    same_run = (other for other in attempts(out) if other.run_id == own.run_id and other.token != own.token)
    return [other for other in same_run if other.purpose == purpose and other.is_live]


@contextmanager
def attempting(out: Folder, run_id: str, purpose: Purpose) -> Iterator[Attempt]:
    attempt = Attempt(
        run_id=run_id,
        token=uuid.uuid4().hex[:12],
        purpose=purpose,
        machine=_machine(),
        pid=os.getpid(),
        temporary_folder=tempfile.gettempdir(),
        beat=time.time(),
    )
    ended = threading.Event()
    heart = threading.Thread(target=_beat, args=(out, attempt, ended), name="heartbeat", daemon=True)
    try:
        out.create(attempt.path, attempt.model_dump_json().encode())
        heart.start()
        yield attempt
    finally:
        ended.set()
        if heart.is_alive():
            heart.join()
        with suppress(OSError, MiningError):
            out.remove_files([attempt.path])


def honours_conditions(out: Folder, attempt: Attempt) -> bool:
    """Whether OUT refuses to create a file that exists, which is what settles a race to publish."""
    second = attempt.model_dump_json(indent=1).encode()
    return out.create_in_one_step(attempt.path, second) and out.read_bytes(attempt.path) != second


def _beat(out: Folder, attempt: Attempt, ended: threading.Event) -> None:
    while not ended.wait(_SECONDS_BETWEEN_BEATS):
        try:
            out.write_bytes(attempt.path, attempt.model_copy(update={"beat": time.time()}).model_dump_json().encode())
        except (OSError, MiningError) as error:
            logger.debug("A heartbeat was not written: %s", error)


def _machine() -> str:
    """Equal for two processes only if a process id means the same to both; containers may share a host name."""
    marks = [socket.gethostname()]
    with suppress(OSError):
        marks += [Path("/proc/sys/kernel/random/boot_id").read_text().strip(), os.readlink("/proc/self/ns/pid")]
    return " ".join(marks)
