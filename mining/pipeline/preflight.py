"""Finding out before the long work whether the workers can do it."""

from __future__ import annotations

import os
from itertools import islice

from mining.corpus.workspace import Workspace
from mining.engine.storage import Storage
from mining.errors import InputError
from mining.pipeline.graph import warm_up
from mining.sources import Source, has_changed
from mining.sources.downloads import is_web
from mining.store.filesystems import connect, explaining
from mining.store.folder import Folder

_FOLDERS_TRIED = 8
_SHARE_IT = "Put it on storage that every worker mounts at the same path, or use s3://."
_SAME_STORE = "Give workers the driver's AWS_ENDPOINT_URL and credentials."


def check_workers(storage: Storage, sources: list[Source], workspace: Workspace, witness: str) -> None:
    """`witness` is a file that the driver has just written in OUT."""
    if storage.engine.client is None:
        return
    by_folder = {os.path.dirname(source.url): source for source in sources if source.url and not is_web(source.url)}
    # A file that is changing says nothing about what workers see.
    tried = [source for source in islice(by_folder.values(), _FOLDERS_TRIED) if not has_changed(source)]
    storage.engine.on_each_worker(_check_worker, tried, workspace, storage.folder, witness)


def _check_worker(sources: list[Source], workspace: Workspace, scratch: Folder, witness: str) -> None:
    for source in sources:
        _check_readable(source)
    out = workspace.out
    if not out.exists(witness):
        if out.is_local:
            raise InputError(f"{out}: this local path is on the driver, and the worker cannot see it. {_SHARE_IT}")
        raise InputError(f"{out}: the worker does not find what the driver wrote there. {_SAME_STORE}")
    with scratch.writing("writable") as sink:
        sink.write(b"\n")
    warm_up(workspace.settings)  # now, as two tasks that enter one package at once can deadlock its imports


def _check_readable(source: Source) -> None:
    with explaining(source.url):
        filesystem, path = connect(source.url)
        try:
            filesystem.cat_file(path, start=0, end=1) if source.size else filesystem.info(path)
        except FileNotFoundError:
            if "://" in source.url:
                raise InputError(f"{source.name}: the worker does not find it. {_SAME_STORE}") from None
            raise InputError(
                f"{source.name}: this local path is on the driver, and the worker cannot see it. {_SHARE_IT}"
            ) from None
