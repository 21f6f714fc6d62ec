"""Tables whose folders keep old files beside the live ones, with a log that tells them apart."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from mining.errors import InputError

_DELTA_LOG = re.compile(r"(.*/)_delta_log/(\d{20})\.(json|checkpoint\.parquet)")
_OTHER_LOGS = {"an Iceberg": r"(.*/)metadata/[^/]*\.metadata\.json", "a Hudi": r"(.*/)\.hoodie/hoodie\.properties"}
_WAY_OUT = "Export its rows as plain Parquet files, and name those."


def live_files(filesystem: Any, files: Collection[str], root: str) -> set[str]:
    """These files from below `root`, less those that a Delta Lake table no longer holds."""
    logs: dict[str, dict[tuple[int, str], str]] = {}
    around = []  # a pattern, or one partition's folder, leaves out the log
    if any(file.endswith(".parquet") for file in files) and filesystem.isdir(log_folder := _log_above(root)):
        around = filesystem.ls(log_folder, detail=False)
    for file in (*files, *around):
        if "_delta_log/" in file and (entry := _DELTA_LOG.fullmatch(file)):
            logs.setdefault(entry[1], {})[int(entry[2]), entry[3]] = file
        for kind, pattern in _OTHER_LOGS.items() if file.endswith(("metadata.json", ".properties")) else ():
            if other := re.fullmatch(pattern, file):
                raise InputError(f"{other[1]}: this is {kind} table, whose files may hold deleted rows. {_WAY_OUT}")
    live = {file for file in files if not file.startswith(tuple(logs))}
    for table, log in logs.items():
        try:
            held = _held(filesystem, table, log)
        except (ValueError, KeyError, TypeError, AttributeError, pa.ArrowException) as error:
            raise _refusal(table, f"has a damaged log ({error})") from None
        is_whole = all(file in files for file in log.values())
        if absent := [file for file in held.difference(files) if is_whole and not filesystem.exists(file)]:
            raise _refusal(table, f"lists {min(absent).removeprefix(table)}, which is not there")
        live |= held.intersection(files)
    return live


def _log_above(folder: str) -> str:
    return re.sub(r"([^/=]+=[^/]*/)*$", "", folder, count=1) + "_delta_log"


def _held(filesystem: Any, table: str, log: dict[tuple[int, str], str]) -> set[str]:
    added: dict[str, Any] = {}
    mapping = None
    for actions in _commits(filesystem, table, log):
        for removed in (action["remove"] for action in actions if action.get("remove")):
            added.pop(removed["path"], None)
        for action in actions:
            if action.get("add"):
                added[action["add"]["path"]] = action["add"]
            if action.get("metaData"):
                mapping = dict(action["metaData"].get("configuration") or {}).get("delta.columnMapping.mode")
            if action.get("sidecar"):
                raise _refusal(table, "keeps its checkpoint in several files")
    if any(file.get("deletionVector") for file in added.values()):
        raise _refusal(table, "marks deleted rows within its files")
    if mapping not in (None, "none"):
        raise _refusal(table, "stores its columns under other names")
    return {table + unquote(path) for path in added}


def _commits(filesystem: Any, table: str, log: dict[tuple[int, str], str]) -> Iterator[list[dict[str, Any]]]:
    """The actions of the last checkpoint, and then of each later commit."""
    checkpoint = max((number for number, kind in log if kind != "json"), default=-1)
    if checkpoint >= 0:
        content = filesystem.cat_file(log[checkpoint, "checkpoint.parquet"])
        yield pq.read_table(pa.BufferReader(content)).to_pylist()
    for number in range(checkpoint + 1, max(log)[0] + 1):
        if (number, "json") not in log:
            raise _refusal(table, f"lacks commit {number} in its log")
        yield [json.loads(line) for line in filesystem.cat_file(log[number, "json"]).splitlines() if line.strip()]


def _refusal(table: str, cause: str) -> InputError:
    return InputError(f"{table}: this Delta Lake table {cause}, so its live rows cannot be told. {_WAY_OUT}")
