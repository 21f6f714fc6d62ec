"""A job file: the settings in TOML, with the inputs, `out` and a `[collect]` table."""

import os
import tomllib
from pathlib import Path
from typing import Any

from mining.errors import InputError
from mining.settings import field_name


def read_job_file(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The keys for mining. The inbox that `[collect]` fills is one of the inputs."""
    given = _read_toml(path)
    if inbox := _collect_table(given, path).get("to"):
        inputs = given.get("inputs", [])
        given["inputs"] = [*(inputs if isinstance(inputs, list) else [inputs]), inbox]
    return {name: value for name, value in given.items() if name != "collect"}


def read_collect_table(path: str | os.PathLike[str]) -> dict[str, Any]:
    return _collect_table(_read_toml(path), path)


def _collect_table(job: dict[str, Any], path: str | os.PathLike[str]) -> dict[str, Any]:
    table = job.get("collect", {})
    if not isinstance(table, dict) or not isinstance(table.get("to", ""), str):
        raise InputError(f'{path}: "collect" is a table. Write [collect] on a line, and to = "inbox" below it.')
    return {field_name(key): value for key, value in table.items()}


def _read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return {field_name(key): value for key, value in tomllib.loads(Path(path).read_text("utf-8-sig")).items()}
    except OSError as error:
        raise InputError(f"{path}: cannot read this job file: {error.strerror}.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: a job file is TOML in UTF-8, and this is not: {error}.") from None
