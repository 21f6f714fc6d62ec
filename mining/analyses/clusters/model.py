"""What a fit leaves for assigning rows, tonight and on later nights."""

from __future__ import annotations

from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.kmeans.centres import UNASSIGNED, Centres
from mining.algorithms.kmeans.directions import Directions
from mining.algorithms.vectors import from_vectors, to_vectors
from mining.analyses.clusters.drift import Baseline
from mining.steps import Tables


@dataclass(frozen=True)
class Model:
    """Arrays are in the order of the centres. A position in it is a label; users see only ids."""

    centres: Centres
    ids: NDArray[np.int32]
    members: NDArray[np.int64]  # how many counted rows each had at the fit
    next_id: int  # above every id that has ever been used
    baseline: Baseline
    names: pa.Table | None = None  # `label` and `is_mixture`, where the clusters have meaning

    def ids_of(self, labels: NDArray[np.int32]) -> NDArray[np.int32]:
        return np.append(self.ids, np.int32(UNASSIGNED))[labels]

    def labels_of(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        labels = np.full(self.next_id + 1, UNASSIGNED, np.int32)
        labels[self.ids] = np.arange(len(self.ids))
        return labels[ids]

    def to_tables(self) -> Tables:
        sums = self.centres.sums
        columns, labels = np.nonzero(sums > 0)
        weights = {"column": columns.astype(np.int32), "cluster": self.ids[labels], "weight": sums[columns, labels]}
        fit = {"terms": len(sums), "smoothing": self.centres.smoothing, "next_id": self.next_id}
        tables = {
            "centres": pa.table(weights),
            "members": pa.table({"cluster": self.ids, "rows": self.members}),
            "fit": pa.Table.from_pylist([fit | asdict(self.baseline)]),
        }
        if directions := self.centres.directions:
            counts = {"rows": directions.sizes, "with_meaning": directions.with_meaning}
            tables["directions"] = pa.table({"total": from_vectors(directions.totals), **counts})
            tables["metric"] = pa.table({"vector": from_vectors(directions.metric)})
        return tables if self.names is None else tables | {"names": self.names}

    @classmethod
    def from_tables(cls, tables: Tables) -> Model:
        fit, weights, members = tables["fit"].to_pylist()[0], tables["centres"], tables["members"]
        sums = np.zeros((fit.pop("terms"), len(members)), np.float32)
        centres, next_id = Centres(sums, fit.pop("smoothing"), _directions(tables)), fit.pop("next_id")
        ids, rows = np.asarray(members["cluster"]), np.asarray(members["rows"])
        model = cls(centres, ids, rows, next_id, Baseline(**fit), tables.get("names"))
        centres.sums[np.asarray(weights["column"]), model.labels_of(np.asarray(weights["cluster"]))] = weights["weight"]
        return model


def _directions(tables: Tables) -> Directions | None:
    if "directions" not in tables:
        return None
    stored, metric = tables["directions"], to_vectors(tables["metric"]["vector"], np.float32)
    totals = to_vectors(stored["total"], np.int64)
    return Directions(totals, np.asarray(stored["rows"]), np.asarray(stored["with_meaning"]), metric)
