"""Calling a cluster's own command-line tool."""

import shutil
import subprocess

from mining.errors import InputError, MiningError

_SECONDS_TO_ANSWER = 120


def require(program: str) -> None:
    if not shutil.which(program):
        raise InputError(f"{program} is not on PATH. Run this on a machine that can hand jobs to the cluster.")


def call(command: list[str], given: str) -> str:
    """What the program prints for this standard input."""
    require(command[0])
    try:
        done = subprocess.run(command, input=given, capture_output=True, text=True, timeout=_SECONDS_TO_ANSWER)
    except subprocess.TimeoutExpired:
        raise MiningError(f"{command[0]} gave no answer in {_SECONDS_TO_ANSWER} s. Check the cluster.") from None
    if done.returncode:
        raise InputError(f"{command[0]} refused the job: {done.stderr.strip()}")
    return done.stdout
