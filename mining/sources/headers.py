"""Finding the header among the first rows of a CSV file or a sheet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mode

from mining.errors import InputError
from mining.settings.reading import ReadingSettings
from mining.sources.columns import (
    NO_DATES,
    TEXT_NAMES,
    Columns,
    choose_columns,
    find_date,
    find_text,
    is_position,
    listed,
    simplified,
)
from mining.sources.dates import count_dates
from mining.sources.notices import notify

_SAMPLE_ROWS = 100
_TITLE_ROWS = 8
Rows = Sequence[Sequence[str]]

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
    if header is None:
        if not any(map(count_filled, rows)):
            raise InputError(f"{place}: it starts with too many blank lines to find a header. Remove them.")
        if not is_position(settings.text_column):
            raise _no_text_column(rows, settings, place)
        return 0, choose_columns([""] * usual_width(rows), settings, place)
    if titles := [row for row in rows[: header.index] if count_filled(row)]:
        notify(f"{place}: passing over {len(titles)} title row(s) above the header.")
    if is_position(settings.text_column):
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
    return header.index + 1, choose_columns(names, settings, place)


def count_filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def usual_width(rows: Rows) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return widths.most_common(1)[0][0] if widths else 0


def _ends_a_title(row: Sequence[str]) -> bool:
    return not count_filled(row) or _is_comment(row)


def _is_comment(row: Sequence[str]) -> bool:
    return row[0].startswith("# ")


def _is_like_those_below(row: Sequence[str], named: int, below: Rows) -> bool:
    """A record may have a cell such as "article". Then other records have it too, or a date where this has one."""
    others = [other for other in below if len(other) == len(row) and other != row]
    if sum(other[named] == row[named] for other in others) > max(1, len(others) / 4):
        return True
    pairs = zip(row, others[0] if others else (), strict=False)
    return any(count_dates([cell, under]) == 2 for cell, under in pairs if any(map(str.isdecimal, cell)))


def first_rows(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """Enough rows to find the header in, however many blank ones come first."""
    filled = 0
    for row in rows:
        yield row
        if (filled := filled + bool(count_filled(row))) == _SAMPLE_ROWS:
            return


def _named_text(row: Sequence[str], settings: ReadingSettings) -> int | None:
    """Where this row has the text column's name. A column given by position may still have a name."""
    if not is_position(settings.text_column):
        return find_text(row, settings)
    position = int(settings.text_column or 0) - 1
    if not 0 <= position < len(row):
        return None
    has_name = find_text([row[position]], _UNASKED) is not None or _named_date(row, settings) not in (None, position)
    return position if has_name else None


def _named_date(row: Sequence[str], settings: ReadingSettings) -> int | None:
    asked = settings.date_column
    if asked and not is_position(asked) and (position := find_date(row, settings)) is not None:
        return position
    position = find_date(row, _UNASKED)
    # A short headline can pass for a name, as "Election date set" does. A header has no date in it.
    return None if position is None or count_dates(list(row)) else position


def _no_text_column(rows: Rows, settings: ReadingSettings, place: str) -> InputError:
    """The columns seen, and the options that would read the file if it has no header."""
    most = mode([filled for row in rows if (filled := count_filled(row))])
    full = [row for row in rows if count_filled(row) >= most]
    columns = [[row[at] if at < len(row) else "" for row in full] for at in range(usual_width(full))]

    def is_wordy(cells: list[str]) -> bool:
        return 2 * len(set(cells)) > len(cells) and sum(len(cell.split()) for cell in cells) >= 4 * len(cells)

    dates = [at for at, cells in enumerate(columns) if count_dates(cells) >= max(0.9 * len(cells) - 1, 1)]
    others = [at for at in range(len(columns)) if at not in dates] or [0]
    longest = max(others, key=lambda at: sum(cell.count(" ") for cell in columns[at]))
    text = next((at for at in others if is_wordy(columns[at])), longest)
    asked = f' "{settings.text_column}"' if settings.text_column else ""
    return InputError(
        f"{place}: no text column{asked} found among {listed([cell for cell in full[0] if cell.strip()])}. "
        "Name one with --text-column. If the file has no header, give positions from 1, as in "
        f"--text-column {text + 1} --date-column {dates[0] + 1 if dates else NO_DATES}"
    )
