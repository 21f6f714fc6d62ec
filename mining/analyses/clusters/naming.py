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
from mining.algorithms.vectors import Codes, Vectors, from_codes, to_vectors, unit
from mining.analyses.clusters.phrases import LabelPhrase, leading_phrases
from mining.analyses.clusters.sample import Sample
from mining.features.meaning.space import Space
from mining.features.meaning.subjects import subjects
from mining.text.vocabulary import Vocabulary

VOTERS = 1_000  # members of each cluster, which vote for their nearest subject
CLOSE = 0.35  # the cosine of a cluster and a subject. If most clusters have a subject this close, the texts are news
RELATED = 0.2  # which will then do
PRECISION_POWER = 0.33  # how much it matters that a label covers few members of other clusters
LEAST_PRECISION = 0.33  # below this, a broad subject does not single the cluster out
COST_OF_A_PART = 0.075  # in share of members covered
COST_OF_BREADTH = 0.016  # each time that the narrow subjects within a part double
LONG_LABEL, COST_OF_A_LETTER = 36, 0.005
LEAST_COVER, MORE_COVER = 0.2, 0.1  # for one narrow subject, and for each further one; breadth adds half that
LOOSE = 0.34  # a mean cosine of members with their cluster, below which they may have little in common
LOOSER_THAN_MOST = 0.85  # as a few broad clusters are all loose
LOOSE_COVER = 0.5


@dataclass(frozen=True)
class Option:
    """A label that a cluster could have."""

    parts: tuple[str, ...]
    cover: float = 0  # the share of the cluster's members that it describes
    merit: float = 0
    details: tuple[str, ...] = ()  # what tells this cluster from another with the same label
    needs_details: bool = False

    @property
    def label(self) -> str:
        joined = self.parts[0] if len(self.parts) == 1 else _joined([_head(part) for part in self.parts])
        return joined[0].upper() + joined[1:]


@dataclass(frozen=True)
class Poll:
    """How one cluster's members voted. Each array has a value for each of the narrow subjects in `names`."""

    names: list[str]
    votes: NDArray[np.float64]  # as shares of its members
    votes_anywhere: NDArray[np.float64]  # in all clusters, on the same scale
    cosines: Vectors  # with its centre
    is_news: bool  # of the whole corpus

    @property
    def leading(self) -> list[str]:
        is_close = self.cosines >= (RELATED if self.is_news else CLOSE)
        return [self.names[at] for at in np.argsort(-self.votes, kind="stable")[:8] if is_close[at]]

    def within(self, subject: str) -> NDArray[np.bool_]:
        return np.isin(self.names, subjects().broad.get(subject, [subject]))


def name_by_meaning(space: Space, centres: Centres, sample: Sample, vocabulary: Vocabulary) -> pa.Table:
    """`label` and `is_mixture` for each centre."""
    assert centres.directions
    directions, labels = centres.directions, centres.assign(sample.weights, sample.codes)[0]
    members = [np.flatnonzero(labels == cluster)[:VOTERS] for cluster in range(centres.k)]
    polls = _polls(space, directions.means, directions.sizes, [sample.codes[rows] for rows in members])
    tops = top_columns(distinctiveness(centres.sums), LISTED_TERMS)
    by_terms = name_clusters([[vocabulary.terms[column] for column in top] for top in tops])
    has_meaning, cohesion = 2 * directions.with_meaning > directions.sizes, np.linalg.norm(directions.means, axis=1)
    is_loose = cohesion < min(LOOSE, LOOSER_THAN_MOST * np.median(cohesion))

    chosen, is_mixture = [], []
    for cluster, (rows, top, poll) in enumerate(zip(members, tops, polls, strict=True)):
        phrases = leading_phrases(sample.texts.take(rows), sample.weights[rows], top, vocabulary.terms)
        options = _by_phrases(phrases) + (_by_subjects(poll, phrases) if has_meaning[cluster] else [])
        best = max(options, key=lambda option: option.merit, default=Option((by_terms[cluster],)))
        least_cover = LOOSE_COVER if is_loose[cluster] else LEAST_COVER
        is_mixture.append(bool(has_meaning[cluster] and best.cover < least_cover))
        chosen.append(_mixture(poll, by_terms[cluster]) if is_mixture[-1] else best)
    return pa.table({"label": _told_apart(chosen), "is_mixture": is_mixture})


def _polls(space: Space, means: Vectors, sizes: NDArray[np.int64], voters: list[Codes]) -> list[Poll]:
    stored = space.tables["subjects"]
    vectors = to_vectors(stored["vector"], np.float16).astype(np.float32)
    general = vectors.mean(axis=0)
    known = unit(vectors - general)

    def cosines(texts: Vectors) -> Vectors:
        return unit(space.restore(texts) - general) @ known.T

    nearest = [cosines(from_codes(codes)).argmax(axis=1) for codes in voters]
    votes = np.array([np.bincount(each, minlength=len(known)) / max(len(each), 1) for each in nearest])
    anywhere, closeness = (sizes + 1) @ votes / (sizes + 1)[:, None], cosines(means)
    names, is_news = stored["subject"].to_pylist(), bool(np.median(closeness.max(axis=1)) >= CLOSE)
    return [Poll(names, *each, is_news) for each in zip(votes, anywhere, closeness, strict=True)]


def _by_phrases(phrases: Sequence[LabelPhrase]) -> list[Option]:
    options, texts = [], tuple(phrase.text for phrase in phrases)
    for count in range(1, min(len(phrases), 3) + 1):
        cover = float(np.any([phrase.rows for phrase in phrases[:count]], axis=0).mean())
        merit = cover / 2 - COST_OF_A_PART * (count - 1)  # a subject reads better than a phrase that covers as much
        is_one_word = count == 1 and " " not in texts[0]  # "Deal" alone says too little
        options.append(Option(texts[:count], cover, merit, texts[count:], needs_details=is_one_word))
    return options


def _by_subjects(poll: Poll, phrases: Sequence[LabelPhrase]) -> list[Option]:
    """One to three narrow subjects, or one or two of any breadth."""
    leading, vague = poll.leading, subjects().vague
    narrow, broad = leading[:4], [name for name, within in subjects().broad.items() if {*within} & {*leading}]
    scopes = {name: poll.within(name) for name in narrow + broad}
    ranked = sorted(scopes, key=lambda name: -poll.votes[scopes[name]].sum())

    options = []
    for parts in [*combinations(ranked, 1), *combinations(ranked, 2), *combinations(narrow, 3)]:
        times, broad_parts = np.sum([scopes[name] for name in parts], axis=0), len({*parts} & {*broad})
        cover = float(poll.votes[times > 0].sum())
        if times.max() > 1 or cover < LEAST_COVER + MORE_COVER * (len(parts) - 1 + broad_parts / 2):
            continue
        precision = cover / float(poll.votes_anywhere[times > 0].sum())
        is_too_wide = broad_parts > 0 and precision < LEAST_PRECISION
        merit = cover * precision**PRECISION_POWER - COST_OF_A_PART * (len(parts) - 1 + is_too_wide)
        merit -= COST_OF_BREADTH * sum(float(np.log2(scopes[name].sum())) for name in parts)
        merit -= COST_OF_A_LETTER * max(len(Option(parts).label) - LONG_LABEL, 0)
        first_broad = next((subjects().broad[name] for name in parts if name in broad), [])
        within = _unlike([_head(name) for name in leading if name in first_broad and name not in vague])
        details = within if len(within) > 1 else [phrase.text for phrase in phrases]
        options.append(Option(parts, cover, merit, tuple(details), is_too_wide and len(parts) == 1))
    return options


def _mixture(poll: Poll, by_terms: str) -> Option:
    """In news, the three broad subjects that most set it apart. They cover more of it than three terms do."""
    scopes, heads = {name: poll.within(name) for name in subjects().broad}, list[str]()
    is_taken = np.zeros(len(poll.names), np.bool_)

    def merit(name: str) -> float:
        return float(poll.votes[scopes[name]].sum() ** 2 / (poll.votes_anywhere[scopes[name]].sum() + 1e-9))

    for name in sorted(filter(merit, scopes), key=merit, reverse=True):
        if not (is_taken & scopes[name]).any():
            is_taken |= scopes[name]
            heads.append(_head(name))
    return Option((f"Mixed: {', '.join(heads[:3]) if poll.is_news and heads else by_terms}",))


def _told_apart(chosen: Sequence[Option]) -> list[str]:
    """Clusters that would share a label each add what is particular to them."""
    uses, labels = Counter(_words_of(option.label) for option in chosen), list[str]()
    for option in chosen:
        label = option.label
        details = [each for each in dict.fromkeys(option.details) if each.lower() not in label.lower()]
        is_enough = uses[_words_of(label)] == 1 and not option.needs_details
        choices = [label] if is_enough or not details else []
        short = _head(label) if len(option.parts) == 1 or len(label) > LONG_LABEL / 2 else label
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
