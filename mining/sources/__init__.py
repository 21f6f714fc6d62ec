"""From files and dataframes to rows, with every record accounted for."""

from mining.sources.batches import REJECTS, Batch
from mining.sources.date_order import DateEvidence, settle_dates
from mining.sources.finding import find_sources, has_changed
from mining.sources.notices import collecting, shortlist
from mining.sources.reading import read
from mining.sources.source import Source

__all__ = [
    "REJECTS",
    "Batch",
    "DateEvidence",
    "Source",
    "collecting",
    "find_sources",
    "has_changed",
    "read",
    "settle_dates",
    "shortlist",
]
