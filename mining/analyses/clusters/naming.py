"""A label for each cluster that covers most of its members: news subjects where they are close, and else phrases."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from mining.algorithms.kmeans.centres import Centres
from mining.algorithms.labels import LISTED_TERMS, distinctiveness, name_clusters, top_columns
from mining.algorithms.vectors import from_codes, to_vectors, unit
from mining.analyses.clusters.phrases import LabelPhrase, leading_phrases
from mining.analyses.clusters.sample import Sample
from mining.features.meaning.space import Space
from mining.features.meaning.subjects import subjects
from mining.text.vocabulary import Vocabulary

VOTERS = 400  # members of each cluster, which vote for their nearest subject
CLOSE = 0.35  # the cosine of a cluster and a subject. If most clusters have a subject this close, the texts are news
RELATED = 0.2  # which will then do
PRECISION_POWER = 0.3  # how much it matters that a label covers few members of other clusters
COST_OF_A_PART, COST_OF_BREADTH = 0.085, 0.06  # in share of members covered
LONG_LABEL, COST_OF_A_LETTER = 36, 0.005
LEAST_COVER, MORE_COVER = 0.2, 0.1  # for one narrow subject, and for each further one; breadth adds half that
LOOSE = 0.34  # a mean cosine of members with their cluster, below which they may have little in common
LOOSER_THAN_MOST = 0.85  # as a few broad clusters are all loose
LOOSE_COVER = 0.5


@dataclass(frozen=True)
class Option:
    parts: tuple[str, ...]
    cover: float  # the share of the cluster's members that it describes
    merit: float
    details: tuple[str, ...] = ()  # what tells this cluster from another with the same label

    @property
    def label(self) -> str:
        joined = self.parts[0] if len(self.parts) == 1 else _joined([_head(part) for part in self.parts])
        return joined[0].upper() + joined[1:]


def name_by_meaning(space: Space, centres: Centres, sample: Sample, vocabulary: Vocabulary) -> pa.Table:
    """`label` and `is_mixture` for each centre."""
    assert centres.directions
    means, labels = centres.directions.means, centres.assign(sample.weights, sample.codes)[0]
    members = [np.flatnonzero(labels == cluster)[:VOTERS] for cluster in range(centres.k)]
    known = to_vectors(space.tables["subjects"]["vector"], np.float16).astype(np.float32)
    general, tops = known.mean(axis=0), top_columns(distinctiveness(centres.sums), LISTED_TERMS)
    known = unit(known - general)
    cosines, votes = unit(space.restore(means) - general) @ known.T, np.zeros((centres.k, len(known)))
    for cluster, rows in enumerate(members):
        nearest = ((space.restore(from_codes(sample.codes[rows])) - general) @ known.T).argmax(axis=1)
        votes[cluster] = np.bincount(nearest, minlength=len(known)) / max(len(rows), 1)
    least = RELATED if np.median(cosines.max(axis=1)) >= CLOSE else CLOSE
    # Each subject's votes in all clusters, as a multiple of this cluster's size.
    sizes = centres.directions.sizes + 1
    everywhere = (sizes @ votes) / sizes[:, None]

    plain = name_clusters([[vocabulary.terms[column] for column in top] for top in tops])
    chosen, is_mixture, lengths = [], [], np.linalg.norm(means, axis=1)
    for cluster, (rows, top) in enumerate(zip(members, tops, strict=True)):
        phrases = leading_phrases(sample.texts.take(rows), sample.weights[rows], top, vocabulary.terms)
        options = _by_phrases(phrases)
        is_read = 2 * centres.directions.with_meaning[cluster] > centres.directions.sizes[cluster]
        if is_read:
            options += _by_subjects(space, votes[cluster], everywhere[cluster], cosines[cluster] >= least, phrases)
        best = max(options, key=lambda option: option.merit, default=Option((plain[cluster],), 0, 0))
        is_loose = lengths[cluster] < min(LOOSE, LOOSER_THAN_MOST * np.median(lengths))
        is_mixture.append(bool(is_read and best.cover < (LOOSE_COVER if is_loose else LEAST_COVER)))
        chosen.append(Option((f"Mixed: {plain[cluster]}",), 0, 0) if is_mixture[-1] else best)
    return pa.table({"label": _told_apart(chosen), "is_mixture": is_mixture})


def _by_phrases(phrases: Sequence[LabelPhrase]) -> list[Option]:
    options = []
    for count in range(1, min(len(phrases), 3) + 1):
        cover = float(np.any([phrase.rows for phrase in phrases[:count]], axis=0).mean())
        texts = tuple(phrase.text for phrase in phrases)
        # A subject reads better than a phrase that covers as much.
        options.append(Option(texts[:count], cover, cover / 2 - COST_OF_A_PART * (count - 1), texts[count:]))
    return options


def _by_subjects(
    space: Space,
    votes: NDArray[np.float64],
    everywhere: NDArray[np.float64],
    is_close: NDArray[np.bool_],
    phrases: Sequence[LabelPhrase],
) -> list[Option]:
    """One to three narrow subjects, or one or two of any breadth."""
    names = space.tables["subjects"]["subject"].to_pylist()
    broad_of = {subject.name: subject.broad for subject in subjects()}
    broads = np.array([broad_of.get(name, name) for name in names])
    related = [at for at in np.argsort(-votes, kind="stable")[:8] if is_close[at]]
    narrow = {names[at]: np.arange(len(names)) == at for at in related[:4]}
    groups = narrow | {str(broads[at]): broads == broads[at] for at in related}
    ranked = sorted(groups, key=lambda name: -votes[groups[name]].sum())

    options = []
    for parts in [*combinations(ranked, 1), *combinations(ranked, 2), *combinations(narrow, 3)]:
        times = np.sum([groups[name] for name in parts], axis=0)
        is_named, broad_parts = times > 0, sum(name not in narrow for name in parts)
        if times.max() > 1:
            continue
        cover = votes[is_named].sum()
        if cover < LEAST_COVER + MORE_COVER * (len(parts) - 1 + broad_parts / 2):
            continue
        merit = cover * (cover / everywhere[is_named].sum()) ** PRECISION_POWER
        merit -= COST_OF_A_PART * (len(parts) - 1) + COST_OF_BREADTH * broad_parts
        merit -= COST_OF_A_LETTER * max(len(Option(parts, 0, 0).label) - LONG_LABEL, 0)
        within = _unlike([_head(names[at]) for at in related if is_named[at]]) if broad_parts else []
        options.append(Option(parts, float(cover), float(merit), (*within[:2], *(each.text for each in phrases))))
    return options


def _told_apart(chosen: Sequence[Option]) -> list[str]:
    """Clusters that would share a label each add what is particular to them."""
    uses, labels = Counter(_words_of(option.label) for option in chosen), list[str]()
    for option in chosen:
        label = option.label
        details = [each for each in dict.fromkeys(option.details) if each.lower() not in label.lower()]
        choices = [label] if uses[_words_of(label)] == 1 or not details else []
        short = _head(label) if len(option.parts) == 1 else label
        choices += [f"{short}: {', '.join(details[: count + 2])}" for count in range(len(details))]
        choices += [f"{label} ({copy})" for copy in range(2, len(chosen) + 2)]
        taken = {earlier.lower() for earlier in labels}
        labels.append(next(choice for choice in choices if choice.lower() not in taken))
    return labels


def _words_of(label: str) -> frozenset[str]:
    return frozenset(label.lower().replace(",", "").split())


def _joined(parts: list[str]) -> str:
    """As in "road and air accidents", a last word that all share is said once."""
    *first, last = _unlike(parts)
    ending = f" {last.split()[-1]}"
    return f"{', '.join(part.removesuffix(ending) for part in first)} and {last}" if first else last


def _unlike(parts: list[str]) -> list[str]:
    """Beside "music", "classical music" adds nothing."""
    return [part for part in parts if not any(part.endswith(f" {other}") for other in parts)]


def _head(name: str) -> str:
    return name.partition(" and ")[0]
