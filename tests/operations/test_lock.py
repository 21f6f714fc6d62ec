"""uv.lock installs on laptops without a compiler."""

import subprocess
import tomllib
from itertools import chain
from pathlib import Path

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

from tests.services import BIN

ROOT = Path(__file__).parents[2]
LAPTOPS = {
    "Intel Mac": ("darwin", "x86_64", list(tags.mac_platforms((14, 0), "x86_64"))),
    "Apple silicon": ("darwin", "arm64", list(tags.mac_platforms((14, 0), "arm64"))),
    "Windows": ("win32", "AMD64", ["win_amd64"]),
}


@pytest.fixture(scope="module")
def packages():
    if not (BIN / "uv").exists():
        pytest.skip("uv is not in this environment")
    command = [BIN / "uv", "export", "--frozen", "--offline", "--all-extras", "--format", "pylock.toml"]
    exported = subprocess.run([*command, "--no-emit-project"], cwd=ROOT, capture_output=True, check=True)
    return tomllib.loads(exported.stdout.decode())["packages"]


@pytest.mark.parametrize("minor", [11, 12, 13])
@pytest.mark.parametrize("laptop", LAPTOPS)
def test_every_locked_package_has_a_wheel(packages, laptop, minor):
    """If one has none, bound it in pyproject.toml for that platform alone, as Numba is."""
    system, machine, platforms = LAPTOPS[laptop]
    environment = {"sys_platform": system, "platform_machine": machine, "python_full_version": f"3.{minor}.0"}
    usable = set(
        chain(
            tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms),
            tags.compatible_tags((3, minor), f"cp3{minor}", platforms),
        )
    )

    def has_wheel(package):
        names = (wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", []))
        return any(usable & parse_wheel_filename(name)[3] for name in names)

    needed = [package for package in packages if Marker(package.get("marker", "os_name != ''")).evaluate(environment)]
    assert len(needed) > 50
    assert [f"{package['name']} {package['version']}" for package in needed if not has_wheel(package)] == []
