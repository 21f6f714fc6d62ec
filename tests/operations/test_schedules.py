"""The nightly schedules in deploy/."""

import os
import re
import subprocess

import pytest
import yaml

from tests import services
from tests.operations.test_deploy import DEPLOY, check_builtin, check_command, needs


@pytest.mark.parametrize(
    ("failing", "ran", "status"),
    [("", "collect update brief", 0), ("collect", "collect brief", 7), ("update", "collect update brief", 7)],
)
def test_every_schedule_runs_the_three_in_turn(failing, ran, status, tmp_path):
    cronjob = yaml.safe_load((DEPLOY / "kubernetes/cronjob.yaml").read_text())
    if not failing:
        check_builtin(cronjob)
    (program := tmp_path / ".venv/bin/headlines").parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\necho headlines "$@"\n[ "$1" != "{failing}" ] || exit 7')
    program.chmod(0o755)
    pod = cronjob["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["command"]
    slurm = ["sh", "-c", (DEPLOY / "slurm/scrontab").read_text().splitlines()[-1].split(maxsplit=5)[5]]
    for command in (pod, slurm):
        path = {"PATH": f"{program.parent}:{os.defpath}"}
        done = subprocess.run(command, cwd=tmp_path, env=path, capture_output=True, text=True)
        commands = [check_command(line.split()).command for line in done.stdout.splitlines()]
        assert (commands, done.returncode) == (ran.split(), status)
    unit = re.findall(r"(?m)^Exec\w+=(.*)", (DEPLOY / "systemd/headlines-nightly.service").read_text())
    assert [check_command(line.split()).command for line in unit] == ["collect", "update", "brief"]


@needs("systemd-analyze")
def test_systemd_accepts_the_units(tmp_path):
    for unit in (DEPLOY / "systemd").iterdir():
        (tmp_path / unit.name).write_text(unit.read_text().replace("/srv/headline-mining/.venv/bin", str(services.BIN)))
    done = subprocess.run(["systemd-analyze", "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    assert (done.returncode, "headlines-nightly" in done.stderr) == (0, False), done.stderr
