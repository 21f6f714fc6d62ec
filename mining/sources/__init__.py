"""From files and dataframes to rows, with every record accounted for."""

from mining.sources.batches import REJECTS, Batch
from mining.sources.date_order import DateEvidence, settle_dates
from mining.sources.finding import find_sources, has_changed
from mining.sources.notices import collecting, shortlist
from mining.sources.pieces import Piece, may_split, read_piece, split
from mining.sources.reading import read
from mining.sources.source import Source

__all__ = [
    "REJECTS",
    "Batch",
    "DateEvidence",
    "Piece",
    "Source",
    "collecting",
    "find_sources",
    "has_changed",
    "may_split",
    "read",
    "read_piece",
    "settle_dates",
    "shortlist",
    "split",
]
