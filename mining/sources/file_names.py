"""What a file's name says: its format, and whether it is data at all."""

import posixpath
import re
import zipfile
from collections.abc import Iterable
from enum import Enum
from urllib.parse import unquote

from mining.errors import InputError
from mining.sources.notices import notify


class Format(Enum):
    DELIMITED = ".csv .tsv .tab .psv"
    PARQUET = ".parquet .parq .pq"
    JSON_LINES = ".jsonl .ndjson"
    JSON = ".json"
    FEED = ".rss .atom .xml .rdf"
    WORKBOOK = ".xlsx .xlsm"
    TEXT = ".txt .text .md"
    ARCHIVE = ""  # a text export from Nexis or Factiva


_FORMATS = {suffix: format for format in Format for suffix in format.value.split()}
_PACKED = re.compile(r"\.(gz|gzip|bz2|xz|zst|zstd)$")
_DIGEST = re.compile(r"#[0-9a-f]{8}$")  # of a URL's query
_OTHER_DATA = re.compile(r"\.(xls|xlsb|ods|numbers|tar|tgz|7z|rar|avro|orc|feather|arrow|lz4|snappy)$")
_HOUSEKEEPING = re.compile(
    r"(^|/)(\.|~\$|(__MACOSX|__pycache__|_temporary|_delta_log|_spark_metadata)/"
    r"|(_SUCCESS|_metadata|_common_metadata|_(started|committed)_\w+|Thumbs\.db|desktop\.ini)$)|_\$folder\$$"
)
_NOTES = re.compile(r"(readme|licen[cs]e|copying|changelog)(\.(txt|md))?|dataset-metadata\.json|datapackage\.json")


def format_by_name(name: str) -> Format | None:
    return _FORMATS.get(posixpath.splitext(_unpacked_name(name))[1])


def partition_values(path: str) -> dict[str, str | None]:
    """The columns that folders such as date=2020-05-08 stand for."""
    return {
        unquote(name): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
        for name, value in re.findall(r"/([^/=]+)=([^/]*)(?=/)", path)
    }


def data_files(paths: Iterable[str], place: str) -> list[str]:
    """Those of a folder's or an archive's files, by relative path, that are to be read. The rest are named."""
    chosen: list[str] = []
    passed_over: list[str] = []
    for path in sorted(paths):
        name = _unpacked_name(path)
        if _HOUSEKEEPING.search(path):
            continue
        if _OTHER_DATA.search(name):
            raise InputError(
                f"{place}: {path} is in a format that cannot be read. Unpack it, save it as CSV or xlsx, "
                "or name the other files with a pattern such as '*.csv'."
            )
        suffix = posixpath.splitext(name)[1]
        is_data = suffix in _FORMATS or suffix in ("", ".", ".zip") or suffix[1:].isdecimal()
        (chosen if is_data and not _NOTES.fullmatch(name) else passed_over).append(path)
    if passed_over:
        shown = ", ".join(passed_over[:5]) + (", ..." if len(passed_over) > 5 else "")
        notify(f"{place}: passing over {len(passed_over):,} file(s) that are not data by their names: {shown}")
    return chosen


def data_members(archive: zipfile.ZipFile, place: str) -> list[str]:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if {"[Content_Types].xml", "mimetype"} & set(names):
        raise InputError(f"{place}: this office document is not an xlsx workbook. Save it as xlsx, CSV or text.")
    if len(set(names)) < len(names):
        raise InputError(f"{place}: the zip file holds several files of one name. Unpack it and name the folder.")
    members = names if len(names) == 1 else data_files(names, place)
    if not members:
        raise InputError(f"{place}: the zip file holds no data files.")
    return members


def _unpacked_name(path: str) -> str:
    return _PACKED.sub("", _DIGEST.sub("", path.rpartition("/")[2].lower()))
