import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import services

pytestmark = pytest.mark.system


def test_on_real_slurm():
    """Slurm listens on fixed ports, so its tests run in a network namespace of their own."""
    if missing := [program for program in (*services.SLURM_PROGRAMS, "minio") if not shutil.which(program)]:
        pytest.skip(f"{missing[0]} is not on PATH")
    if os.getuid() or not services.can_unshare("--net"):
        pytest.skip("cannot make a network namespace")
    inner = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", Path(__file__).with_name("on_slurm.py")]
    done = subprocess.run(["unshare", "--net", *inner], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "skipped" not in done.stdout
