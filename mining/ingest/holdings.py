"""What OUT holds besides the work of analyses."""

from __future__ import annotations

from dataclasses import dataclass, field

from mining.ingest.blocks import Ledgers
from mining.ingest.judging import LEDGERS
from mining.ingest.rejects import Rejects
from mining.store.commits import Snapshot
from mining.store.manifest import Counts, Input
from mining.text.habits import Habits


@dataclass(frozen=True)
class Holdings:
    rejects: Rejects
    inputs: dict[str, Input] = field(default_factory=dict)
    ledgers: Ledgers = field(default_factory=dict)
    duplicates: int = 0
    undated: int = 0
    unreadable_dates: int = 0
    habits: Habits = field(default_factory=Habits)

    @classmethod
    def of(cls, stored: Snapshot | None, rejects: Rejects) -> Holdings:
        if stored is None:
            return cls(rejects)
        inputs, counts = stored.inputs, stored.manifest.counts
        ledgers = {name: parts for name in LEDGERS if (parts := stored.ledger(name))}
        habits = Habits.from_json(stored.manifest.habits)
        return cls(rejects, inputs, ledgers, counts.duplicates, counts.undated, counts.unreadable_dates, habits)

    @property
    def counts(self) -> Counts:
        fates = {name: sum(getattr(known, name) for known in self.inputs.values()) for name in _BY_INPUT}
        fates["rejected"] = sum(self.rejects.parts.values())
        among = {"duplicates": self.duplicates, "undated": self.undated, "unreadable_dates": self.unreadable_dates}
        return Counts(rows_read=sum(fates.values()), **fates, **among)

    @property
    def date_orders(self) -> dict[str, str]:
        """A layout that has come in both orders is stored with both, and so settles nothing later."""
        seen: dict[str, set[str]] = {}
        for known in self.inputs.values():
            for layout, orders in known.date_orders.items():
                seen.setdefault(layout, set()).update(orders.split(","))
        return {layout: ",".join(sorted(seen[layout])) for layout in sorted(seen)}


_BY_INPUT = ("documents", "passed_over", "blank")
