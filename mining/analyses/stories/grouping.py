"""Groups: the wordings of one window that tell of the same event."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mining.algorithms.linkage import average_linkage
from mining.algorithms.top import highest
from mining.algorithms.vectors import Vectors, unit
from mining.analyses.stories.profiles import TERMS_KEPT, has_own_name, heaviest, similar_pairs, squares, sum_rows
from mining.analyses.stories.weighing import Weights, between
from mining.analyses.stories.wordings import Wordings
from mining.text.strings import places_in

FEWEST_WORDINGS = 3
TO_BEGIN, TO_GO_ON = 3, 12  # a group's evidence. One with less may join a story, but does not keep it going

# Pairs go from a thin window to a crowded one, where more headlines are alike by chance.
_LEAST_NEWS = (0.05, 0.1)  # of a wording's weight; one with less is not tried
_LEAST_SIMILARITY = (0.14, 0.22)
_SLIGHT = 0.01  # a word that could add less to a similarity is passed over
_MEANING = 0.5  # its share of a similarity
_ALIKE = 0.45  # the centres of two groups that are one
_SAME_MEANING = 0.66  # the cosine of two centres that are one in other words
_MOST_LEADERS = 100  # the largest groups, which alone are compared in that way
_APART = 0.6  # the cosine in meaning below which two sides of a group are two events
_WIDTH = 128  # of the stand-in for meaning
_LEAST_SHARED = 0.7  # the sum of a wording's cosines with the others of its group, in news alone
_NEWS_SHARE = 0.45  # of all that they share
_BY_CHANCE = 4  # the log-likelihood ratio that many terms reach by chance
_TOGETHER, _TOGETHER_SHARE = 5, 0.4  # how many of a group must hold its second term, for that to count
_LOUD_DAY = 8  # wordings

Groups = NDArray[np.intp]
"""Each wording's group, numbered from 0, or -1."""


def find_groups(wordings: Wordings, weights: Weights) -> Groups:
    words, days = weights.of(wordings.uses), wordings.days
    news = weights.news_in(words)
    tried = np.flatnonzero(words.multiply(news).sum(axis=1) >= between(_LEAST_NEWS, weights.crowding))
    words, news = words[tried], news[tried]
    vectors = wordings.meanings[tried] if wordings.meanings.shape[1] else _from_company(words)
    least = between(_LEAST_SIMILARITY, weights.crowding)
    found = average_linkage(words * (1 - _MEANING) ** 0.5, vectors * _MEANING**0.5, least, _SLIGHT)
    found = _only(found, _holds_together(found, words, news))
    found = _part_namesakes(found, news, vectors, days[tried], wordings.is_nation)
    found = _cut_at_onsets(_join_alike(found, news, vectors, wordings.may_be_name), days[tried])
    groups = np.full(len(days), -1)
    groups[tried] = _only(found, _holds_together(found, words, news))
    return groups


def by_day(groups: Groups, days: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many wordings each group has on each day of the week."""
    cells = (groups * 7 + days)[groups >= 0]
    return np.bincount(cells, minlength=7 * _count(groups)).reshape(-1, 7)


def breaks_out(level: NDArray[np.int64], busiest_before: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether so many wordings in a day mark a new event, and not more of what went before."""
    return np.asarray((level >= _LOUD_DAY) & (level >= 2 * busiest_before + 4 * np.sqrt(busiest_before)))


def _from_company(words: csr_array) -> Vectors:
    """A stand-in for meaning: a term is known by the headlines that hold it, and those by their other terms."""
    random = _random_rows(1 << words.shape[1].bit_length())[: words.shape[1]]
    holders = np.bincount(words.indices, minlength=words.shape[1])
    of_terms = words.T @ (words @ random) / np.sqrt(np.maximum(holders, 1))[:, None]
    return unit(words @ of_terms)


@lru_cache(maxsize=4)
def _random_rows(count: int) -> Vectors:
    return np.random.default_rng(0).standard_normal((count, _WIDTH), np.float32)


def _only(groups: Groups, is_kept: NDArray[np.bool_]) -> Groups:
    return np.append(np.where(is_kept, np.cumsum(is_kept) - 1, -1), -1)[groups]


def _holds_together(groups: Groups, words: csr_array, news: csr_array) -> NDArray[np.bool_]:
    """For each group, whether its wordings share enough, and mostly in terms that surge. A mere subject does not."""
    count, sizes, is_grouped = _count(groups), _sizes(groups), groups >= 0
    in_news, in_all = (
        squares(sum_rows(each, groups, count)) - np.bincount(groups[is_grouped], squares(each)[is_grouped], count)
        for each in (news, words)
    )
    return np.asarray((sizes >= FEWEST_WORDINGS) & (in_news >= np.maximum(_LEAST_SHARED * sizes, _NEWS_SHARE * in_all)))


def evidence_of(groups: Groups, news: csr_array, weights: Weights) -> NDArray[np.float32]:
    """For each group, how far its three most surprising shared terms go beyond chance."""
    holders = sum_rows((news > 0).astype(np.float32), groups, _count(groups))
    least = np.maximum(_TOGETHER, _TOGETHER_SHARE * _sizes(groups))
    has_companion = heaviest(holders, 2).sum(axis=1) - heaviest(holders, 1).sum(axis=1) >= least
    holders.data = np.maximum((holders.data > 1) * holders.data * weights.evidence[holders.indices] - _BY_CHANCE, 0)
    evidence = heaviest(holders, 3).sum(axis=1)
    if weights.knows_usual:
        # Chance makes a word surge now and then, but seldom two in the same headlines.
        return np.asarray(np.maximum(evidence, TO_BEGIN * has_companion))
    # With nothing usual to go by, one shared word may be a mere subject. Only words that come together mark an event.
    return np.asarray(evidence - heaviest(holders, 1).sum(axis=1))


def _part_namesakes(
    groups: Groups, news: csr_array, vectors: Vectors, days: NDArray[np.int64], is_nation: NDArray[np.bool_]
) -> Groups:
    """Two storms in one week are told in the same words, but for a name each. Make them two groups."""
    groups, count = groups.copy(), _count(groups)
    waiting = [np.flatnonzero(groups == group) for group in np.flatnonzero(_sizes(groups) > 2 * FEWEST_WORDINGS)]
    while waiting:
        members = waiting.pop()
        if (is_other := _other_event(members, news, vectors, days, is_nation)) is not None:
            groups[members[is_other]], count = count, count + 1
            waiting += [members[is_other], members[~is_other]]
    return groups


def _other_event(
    members: NDArray[np.intp], news: csr_array, vectors: Vectors, days: NDArray[np.int64], is_nation: NDArray[np.bool_]
) -> NDArray[np.bool_] | None:
    """The members of a second event, if two leading terms seldom meet and differ in meaning, days or nation."""
    leading, holds = _leading_terms(news, members)
    both = holds.T.astype(np.int64) @ holds
    counts = both.diagonal()
    fewer, either = np.minimum.outer(counts, counts), np.add.outer(counts, counts) - both
    is_divided = (either / len(members) >= 0.6) & (both <= 0.1 * fewer) & (fewer > FEWEST_WORDINGS)
    vectors, days = vectors[members], days[members]
    for first, second in np.argwhere(is_divided).tolist():
        if first < second:
            one, other = holds[:, first], holds[:, second]
            centres = unit(np.array([vectors[one].sum(axis=0), vectors[other].sum(axis=0)]))
            is_apart = centres[0] @ centres[1] < _APART or abs(days[one].mean() - days[other].mean()) >= 1.5
            if is_apart or is_nation[leading[[first, second]]].all():
                return np.asarray(np.where(one == other, vectors @ centres[1] > vectors @ centres[0], other))
    return None


def _leading_terms(news: csr_array, members: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Their columns, and which members hold each. On so few rows, SciPy's indexing costs far more than the work."""
    cells, offsets = places_in(news.indptr[members], news.indptr[members + 1])
    columns, places = np.unique(news.indices[cells], return_inverse=True)
    totals = np.zeros(len(columns), np.float32)
    np.add.at(totals, places, news.data[cells])
    leading = highest(totals, 6)
    leading = leading[totals[leading] >= 0.25 * totals.max(initial=0)]
    found, terms = np.nonzero(places[:, None] == leading)
    holds = np.zeros((len(members), len(leading)), np.bool_)
    holds[offsets.searchsorted(found, "right") - 1, terms] = True
    return columns[leading], holds


def _join_alike(groups: Groups, news: csr_array, vectors: Vectors, may_be_name: NDArray[np.bool_]) -> Groups:
    """A large story has sides whose headlines differ, but whose centres are close. Each joins a larger one."""
    count, sizes = _count(groups), _sizes(groups)
    profiles, centres = heaviest(sum_rows(news, groups, count), TERMS_KEPT), unit(sum_rows(vectors, groups, count))
    pairs = similar_pairs(profiles, profiles, 0.1)
    scores = (1 - _MEANING) * pairs.data + _MEANING * np.einsum("ij,ij->i", centres[pairs.row], centres[pairs.col])
    alike = [each[scores > _ALIKE] for each in (pairs.row, pairs.col, scores)]
    # "Bank rescue" shares no word with "bailout", but nor does it name anything that would make it another event.
    largest = highest(sizes, _MOST_LEADERS)
    cosines = centres @ centres[largest].T
    rows, places = np.nonzero((cosines > _SAME_MEANING) & ~has_own_name(profiles, profiles[largest], may_be_name))
    reworded = [rows, largest[places], _MEANING * cosines[rows, places]]

    smallers, largers, scores = map(np.concatenate, zip(alike, reworded, strict=True))
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    order = np.lexsort((ranks[largers], -scores, ranks[smallers]))
    order = order[ranks[largers[order]] < ranks[smallers[order]]]
    leaders = np.append(np.arange(count), -1)
    for group, larger in zip(smallers[order], largers[order], strict=True):
        if leaders[group] == group and leaders[larger] == larger:
            leaders[group] = larger
    return leaders[groups]


def _cut_at_onsets(groups: Groups, days: NDArray[np.int64]) -> Groups:
    """Part what came before an event, such as previews of a race, from the event."""
    counts = by_day(groups, days)
    before = np.maximum.accumulate(np.pad(counts, ((0, 0), (1, 0)))[:, :-1], axis=1)
    # News that breaks in the evening is loud only on the next day.
    levels = np.maximum(counts, np.pad(counts, ((0, 0), (0, 1)))[:, 1:])
    is_loud = breaks_out(levels, before) & (counts > 2 * before)
    is_onset = is_loud & ~np.pad(is_loud, ((0, 0), (1, 0)))[:, :-1]
    onsets = np.append((is_onset * np.arange(7)).max(axis=1), 0)
    return np.where(days < onsets[groups], groups + len(counts), groups)


def _sizes(groups: Groups) -> NDArray[np.int64]:
    return np.bincount(groups[groups >= 0])


def _count(groups: Groups) -> int:
    return int(groups.max(initial=-1)) + 1
