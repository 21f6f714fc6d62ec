"""Which new clusters continue which old ones, judged by the rows that they share."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.kmeans.matching import pair_up

LEAST_AGREEMENT = 1 / 3
"""Two clusters are the same one if the rows that they share are at least this part of their mean size."""

LINEAGE = pa.schema(
    {
        "refit": pa.int32(),
        "event": pa.string(),
        "previous_cluster": pa.int32(),
        "cluster": pa.int32(),
        "rows": pa.int64(),
    }
)


@dataclass(frozen=True)
class Succession:
    """Old clusters against the new ones of a refit, which are in order of falling size."""

    old_ids: NDArray[np.int32]
    shared: NDArray[np.int64]
    new_sizes: NDArray[np.int64]  # with the rows that no old cluster held

    def new_ids(self, next_id: int) -> NDArray[np.int32]:
        """The old id for a cluster that continues, and ids from `next_id` on for the others."""
        mean_sizes = (self.shared.sum(axis=1)[:, None] + self.shared.sum(axis=0)) / 2
        agreeing = np.where(self.shared >= LEAST_AGREEMENT * mean_sizes, self.shared, 0)
        old, new = pair_up(agreeing)
        continues = agreeing[old, new] > 0
        ids = np.full(len(self.new_sizes), -1, np.int32)
        ids[new[continues]] = self.old_ids[old[continues]]
        ids[ids < 0] = next_id + np.arange(np.count_nonzero(ids < 0))
        return ids

    def events(self, new_ids: NDArray[np.int32], refit: int) -> pa.Table:
        """Every id is continued, new or retired. A split or a merge says where most of the rows came from or went."""
        old_ids = self.old_ids.tolist()
        events: list[tuple[str, int | None, int | None, int]] = []
        for cluster, size, inherited in zip(new_ids.tolist(), self.new_sizes, self.shared.T, strict=True):
            if cluster in old_ids:
                events.append(("continued", cluster, cluster, inherited[old_ids.index(cluster)]))
                continue
            events.append(("new", None, cluster, size))
            if inherited.max(initial=0) > size / 2:
                events.append(("split", old_ids[inherited.argmax()], cluster, inherited.max()))
        for cluster, passed_on in zip(old_ids, self.shared, strict=True):
            if cluster not in new_ids:
                events.append(("retired", cluster, None, passed_on.sum()))
                if passed_on.max(initial=0) > passed_on.sum() / 2:
                    events.append(("merged", cluster, new_ids[passed_on.argmax()], passed_on.max()))
        return pa.Table.from_pylist(
            [dict(zip(LINEAGE.names, (refit, *event), strict=True)) for event in events], LINEAGE
        )
