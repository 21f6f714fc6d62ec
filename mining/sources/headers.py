"""Finding the header among the first rows of a CSV file or a sheet."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mode

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.column_names import DETAIL_NAMES, TEXT_NAMES, listed, named, ranks, simplified
from mining.sources.columns import NO_DATES, Columns, choose_columns, find_text, text_position, wants_dates
from mining.sources.dates import is_date
from mining.sources.notices import notify

_SAMPLE_ROWS = 100
_TITLE_ROWS = 8
Rows = Sequence[Sequence[str]]

# GDELT's Global Knowledge Graph files have no header.
_GKG_WIDTH = 27
_GKG_NAMES = {0: "GKGRECORDID", 1: "DATE", 3: "SourceCommonName", 4: "DocumentIdentifier", 26: "Extras"}
_UNASKED = ReadingSettings.model_construct()


@dataclass(frozen=True)
class Header:
    """A row that names the text column, and how well it would serve as the header."""

    index: int
    fits: bool  # the rows below have a cell for each of its names
    has_date: bool
    filled: int
    is_usual: bool  # its name for the text is one of the usual ones, and not just like them

    @property
    def merit(self) -> tuple[bool, bool, int, bool]:
        return self.has_date, self.fits, self.filled, self.is_usual

    @property
    def is_certain(self) -> bool:
        return self.fits and self.has_date


def find_header(rows: Rows, settings: ReadingSettings) -> Header | None:
    if rows and _is_gkg(rows):
        return None
    best = None
    above: list[int] = []  # how many cells each earlier row fills, blank rows aside
    for index, row in enumerate(rows):
        if not (filled := count_filled(row)):
            continue
        text = _named_text(row, settings)
        has_date = text is not None and _named_date(row, settings) not in (None, text)
        if text is not None and (has_date or not _is_like_those_below(row, text, rows[index + 1 :])):
            fits = (usual_width(rows[index + 1 :]) or filled) >= filled
            header = Header(index, fits, has_date, filled, simplified(row[text]) in TEXT_NAMES)
            under_a_title = 0 < len(above) <= _TITLE_ROWS and _ends_a_title(rows[index - 1])
            under_a_title |= best is not None and not best.is_usual and len(above) == 1
            # Rows above a header are passed over, so they must not look like data.
            if has_date or max(above, default=0) < filled + under_a_title:
                if header.is_certain and not _is_comment(row):
                    return header
                if best is None or header.merit > best.merit or (header.merit == best.merit and under_a_title):
                    best = header
        above.append(filled)
    return best


def lay_out(rows: Rows, header: Header | None, settings: ReadingSettings, place: str) -> tuple[int, Columns]:
    """How many rows come before the first record, and the columns of the records."""

    def choose(names: list[str], records: Rows) -> Columns:
        return choose_columns(names, lambda at: [row[at] for row in records if at < len(row)], settings, place)

    if header is None:
        if not any(map(count_filled, rows)):
            raise InputError(f"{place}: it starts with too many blank lines to find a header. Remove them.")
        if _is_gkg(rows):
            return 0, choose([_GKG_NAMES.get(at, "") for at in range(_GKG_WIDTH)], rows)
        if text_position(settings) is None:
            raise _no_text_column(rows, settings, place)
        return 0, choose([""] * usual_width(rows), rows)
    if titles := [row for row in rows[: header.index] if count_filled(row)]:
        notify(f"{place}: passing over {len(titles)} title row(s) above the header.")
    if text_position(settings) is not None:
        notify(f"{place}: taking {listed(rows[header.index])} for its header.")

    names = [name.strip() for name in rows[header.index]]
    while not names[-1]:
        names.pop()
    records = [row for row in rows[header.index + 1 :] if count_filled(row)]
    width = usual_width(records)
    full = [row for row in records if len(row) == width]
    if width > len(names):
        if width <= len(rows[header.index]) or not any(count_filled(row[len(names) :]) for row in full):
            names += [""] * (width - len(names))
        elif width == len(names) + 1 and len({row[0] for row in full if row[0].isdecimal()}) > 0.9 * len(records):
            names.insert(0, "")  # R leaves its row numbers out of the header
    return header.index + 1, choose(names, records)


def count_filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return widths.most_common(1)[0][0] if widths else 0


def _is_gkg(rows: Rows) -> bool:
    return len(rows[0]) == _GKG_WIDTH and re.fullmatch(r"\d{14}-T?\d+", rows[0][0]) is not None


def _ends_a_title(row: Sequence[str]) -> bool:
    return not count_filled(row) or _is_comment(row)


def _is_comment(row: Sequence[str]) -> bool:
    return row[0].startswith("# ")


def _is_like_those_below(row: Sequence[str], text: int, below: Rows) -> bool:
    """A record may have a cell such as "article". Then other records have it too, or a date where this has one."""
    others = [other for other in below if len(other) == len(row) and other != row]
    if sum(other[text] == row[text] for other in others) > max(1, len(others) / 4):
        return True
    pairs = zip(row, others[0] if others else (), strict=False)
    return any(is_date(cell) and is_date(under) for cell, under in pairs if any(map(str.isdecimal, cell)))


def first_rows(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """Enough rows to find the header in, however many blank ones come first."""
    filled = 0
    for row in rows:
        yield row
        if (filled := filled + bool(count_filled(row))) == _SAMPLE_ROWS:
            return


def _named_text(row: Sequence[str], settings: ReadingSettings) -> int | None:
    """Where this row has the text column's name. A column given by position may still have a name."""
    if (position := text_position(settings)) is None:
        return row.index("GKGRECORDID") if "GKGRECORDID" in row else find_text(row, settings)
    if not 0 <= position < len(row):
        return None
    has_name = find_text([row[position]], _UNASKED) is not None or _named_date(row, settings) not in (None, position)
    return position if has_name else None


def _named_date(row: Sequence[str], settings: ReadingSettings) -> int | None:
    asked = settings.date_column
    if asked and not asked.isdecimal() and wants_dates(settings) and (positions := named(row, asked)):
        return positions[0]
    found = ranks(row, "date")
    position = min(found, key=found.__getitem__, default=None)
    # A short headline can pass for a name, as "Election date set" does. A header has no date in it.
    return None if position is None or any(map(is_date, row)) else position


def _no_text_column(rows: Rows, settings: ReadingSettings, place: str) -> InputError:
    """The columns seen, and the options that would read the file."""
    most = mode([filled for row in rows if (filled := count_filled(row))])
    full = [row for row in rows if count_filled(row) >= most]
    columns = [[row[at] if at < len(row) else "" for row in full] for at in range(usual_width(full))]
    names = [cells[0].strip() for cells in columns]

    def words(cells: list[str]) -> float:
        return sum(len(cell.split()) for cell in cells) / max(len(cells), 1)

    def are_dates(cells: list[str]) -> bool:
        return sum(is_date(cell) for cell in cells if "://" not in cell) >= max(0.9 * len(cells) - 1, 1)

    dates = [at for at, cells in enumerate(columns) if are_dates(cells)]
    details = {at for role in DETAIL_NAMES for at in ranks(names, role)}
    others = [at for at in range(len(columns)) if at not in dates and at not in details] or [0]
    wordy = [at for at in others if 2 * len(set(columns[at])) > len(full) and words(columns[at][1:]) >= 3.5]
    text = wordy[0] if wordy else max(others, key=lambda at: words(columns[at]))
    has_header = len(full) > 1 and not any(is_date(name) or re.match(r"\d|\w+://", name) for name in names)
    has_header &= bool(dates) or (words(names[text : text + 1]) <= 2 and words(columns[text][1:]) >= 3)
    if text in (*dates, *details):
        advice = "Name one with --text-column."
    elif has_header and len(set(filter(None, names))) == count_filled(names):
        # Top1, Top2 and so on are all headlines.
        alike = [at for at in others if re.sub(r"\d+", "0", names[at]) == re.sub(r"\d+", "0", names[text])]
        advice = f"Name one, as in --text-column {shlex.quote(','.join(names[at] for at in alike))}"
        if dates and not ranks(names, "date"):
            advice += f" --date-column {shlex.quote(names[dates[0]] or str(dates[0] + 1))}"
    else:
        advice = (
            "Name one with --text-column. If the file has no header, give positions from 1, as in "
            f"--text-column {text + 1} --date-column {dates[0] + 1 if dates else NO_DATES}"
        )
    asked = f" {listed(settings.text_column)}" if settings.text_column else ""
    return InputError(f"{place}: no text column{asked} found among {listed(list(filter(None, names)))}. {advice}")
