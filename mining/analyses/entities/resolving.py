"""From names to entities: one kind for each name, and short forms joined to the full name that they stand for."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mining.algorithms.totals import sum_by
from mining.analyses.entities.mentions import KINDS, OTHER, Case, kinds_of
from mining.features.tagging.casing import CLOSES_NAMES
from mining.features.tagging.known import given_names, known_names

PERSON, PLACE, ORGANISATION, _ = KINDS

_BY_FAR = 0.85  # the share of the full names that a short form could stand for
_FEWEST_USES = 2  # of a full name or a cue, before it says anything

# The uses of a full name, as a share of those of the short form, at which ...
_SUGGESTS_A_PERSON = 0.02
_EXPLAINS_A_SHORT_FORM = 0.04  # or the rare "Michelle Obama" would take every "Obama"
_EXPLAINS_A_FIRST_WORD = 0.25
_OUTWEIGHS_THE_LISTS = 0.4  # "Darwin" is a city, unless the corpus is about Charles

# Shares of a name's uses that follow "in" or "near". People get about 1%, and places 10% or more.
_NEVER_A_PLACE, _OFTEN_A_PLACE, _MOSTLY_A_PLACE = 0.02, 0.12, 0.25
_OFTEN_A_COMPANY = 0.2
_ENDS_COMPANIES = frozenset(CLOSES_NAMES.split())
_ENOUGH_TO_TELL = 20
_MOSTLY, _NEARLY_ALWAYS = 0.9, 0.97
_POSSESSIVE_RARITY = 8


class Profile(NamedTuple):
    """A row of `evidence.profiles_of`."""

    name: str
    spelling: str
    case: int
    own_kind: str
    uses: int
    person: int
    place: int
    organisation: int
    other: int
    after_in: int
    after_title: int
    label: int
    company: int
    ordinary: int

    @property
    def is_acronym(self) -> bool:
        return self.spelling.isupper()

    def has(self, uses: int, share: float) -> bool:
        """Whether these are enough, beside this name's own."""
        return uses >= max(_FEWEST_USES, share * self.uses)


@dataclass(frozen=True)
class Directory:
    names: pa.StringArray
    numbers: pa.Array  # of each name's entity
    entities: pa.Table  # `entity`, `kind` and `count`, in order of the first two

    def look_up(self, names: pa.Array) -> pa.Array:
        """The number of each name's entity; null if it is not listed."""
        return self.numbers.take(pc.index_in(names, self.names))

    def resolve(self, mentions: pa.Table) -> pa.Table:
        """Each mention's `entity`, `kind` and `number`."""
        numbers = self.look_up(mentions["name"])
        entities = self.entities.take(numbers)
        own_kinds = pc.if_else(pc.equal(mentions["own_kind"], ""), kinds_of(mentions["type"]), mentions["own_kind"])
        entity, kind = pc.coalesce(entities["entity"], mentions["spelling"]), pc.coalesce(entities["kind"], own_kinds)
        return pa.table({"entity": entity, "kind": kind, "number": numbers})


def directory_of(table: pa.Table) -> Directory:
    profiles = {
        row[0]: Profile(*row) for row in zip(*(table[name].to_pylist() for name in Profile._fields), strict=True)
    }
    kinds = {name: _kind_of(profile, []) for name, profile in profiles.items() if " " in name}
    fuller = _fuller_names(profiles, kinds)
    kinds |= {
        name: _kind_of(each, fuller.get((name, "last"), [])) for name, each in profiles.items() if " " not in name
    }

    targets = {name: _stands_for(profile, profiles, kinds, fuller) for name, profile in profiles.items()}
    for _ in range(2):  # "trumps" is "trump", which is "donald trump"
        targets = {name: targets[target] for name, target in targets.items()}
    spellings = pa.array([_shown(profiles[target]) for target in targets.values()], pa.string())
    named = pa.table({"entity": spellings, "kind": pa.array(map(kinds.get, targets.values()), pa.string())})
    entities = sum_by([named.append_column("count", table["count"])], ["entity", "kind"])
    labels = [pc.binary_join_element_wise(each["entity"], each["kind"], "\n") for each in (named, entities)]
    return Directory(table["name"].combine_chunks(), pc.index_in(*labels).combine_chunks(), entities)


Fuller = dict[tuple[str, str], list[Profile]]
"""The names of several words by a short form, and by how it is made: "last" or "first" word, or "initials"."""


def _fuller_names(profiles: dict[str, Profile], kinds: dict[str, str]) -> Fuller:
    """The commonest first."""
    fuller: Fuller = defaultdict(list)
    for name, kind in kinds.items():
        profile, words = profiles[name], name.split()
        # The model often takes in a stray word, as in "Injured Clarke", but seldom the same one many times.
        # Nor is a word that is commoner alone likely to be a given name.
        alone = profiles[words[0]].uses if words[0] in profiles else 0
        if kind == PERSON and (words[0] in given_names() or profile.uses > max(_FEWEST_USES, alone)):
            fuller[words[-1], "last"].append(profile)
        if kind != OTHER and profile.uses >= _FEWEST_USES:
            fuller[words[0], "first"].append(profile)
            fuller["".join(word[0] for word in words if word not in ("of", "and", "for")), "initials"].append(profile)
    return {key: sorted(found, key=lambda each: (-each.uses, each.name)) for key, found in fuller.items()}


def _kind_of(profile: Profile, bearers: list[Profile]) -> str:
    """`bearers` are the people who have this name as their surname."""
    if profile.own_kind:
        return profile.own_kind
    known = known_names().get(profile.name)
    is_ordinary = profile.ordinary > _MOSTLY * profile.uses  # any capital only opens the text
    if is_ordinary and profile.case == Case.NONE:
        return OTHER
    is_name = 2 * profile.other <= profile.uses and not profile.is_acronym  # and not a nationality, as "Cuban" is
    if is_name and bearers and profile.has(bearers[0].uses, _OUTWEIGHS_THE_LISTS):
        return PERSON
    if known:
        return known.kind
    if is_ordinary or (profile.label > _NEARLY_ALWAYS * profile.uses and profile.uses >= _ENOUGH_TO_TELL):
        return OTHER  # a label is the name of a column or a programme

    votes = {kind: getattr(profile, kind) for kind in KINDS}
    kind, (first_word, _, rest) = max(votes, key=votes.__getitem__), profile.name.partition(" ")
    if not rest and profile.name in _ENDS_COMPANIES:
        return OTHER  # all that the model took of a longer name
    if profile.company >= max(1, _OFTEN_A_COMPANY * profile.uses):
        return ORGANISATION
    if kind == PERSON and profile.name.rpartition(" ")[2] in _ENDS_COMPANIES and first_word not in given_names():
        return ORGANISATION
    if rest and kind == PERSON and first_word in known_names() and first_word not in given_names():
        return OTHER  # "Sydney FC"
    if rest and first_word in given_names() and 4 * profile.person >= profile.uses:
        return PERSON
    if profile.is_acronym:
        return ORGANISATION if kind != OTHER and profile.after_in < _MOSTLY_A_PLACE * profile.uses else kind
    if kind != OTHER and profile.has(profile.after_in, _MOSTLY_A_PLACE if kind == ORGANISATION else _OFTEN_A_PLACE):
        return PLACE
    as_surname = profile.after_title + sum(each.uses for each in bearers)
    if is_name and profile.has(as_surname, _SUGGESTS_A_PERSON * (1 if kind == PLACE else 2)):
        return PERSON
    if kind == PLACE and profile.uses >= _ENOUGH_TO_TELL and profile.after_in < _NEVER_A_PLACE * profile.uses:
        return PERSON if profile.person >= profile.organisation and not rest else ORGANISATION
    return kind


def _stands_for(profile: Profile, profiles: dict[str, Profile], kinds: dict[str, str], fuller: Fuller) -> str:
    """The name that this is another form of, or else itself."""
    name, kind, known = profile.name, kinds[profile.name], known_names().get(profile.name)
    if profile.own_kind:
        return name
    if known and known.kind == kind and len(known.forms) > 1:
        return next(form for form in known.forms if kinds.get(form) == kind)
    # A feed in lower case often drops apostrophes too: "australias".
    owner = profiles.get(name[:-1]) if name.endswith("s") and profile.case == Case.NONE and not known else None
    if owner and owner.uses >= _POSSESSIVE_RARITY * max(profile.uses, 1):
        return owner.name
    if kind == OTHER or " " in name:
        return name

    ways = {"last": _EXPLAINS_A_SHORT_FORM} if kind == PERSON else {}
    ways |= {"initials": _EXPLAINS_A_SHORT_FORM} if profile.is_acronym and (known or len(name) > 2) else {}
    ways |= {} if known or profile.is_acronym or name in given_names() else {"first": _EXPLAINS_A_FIRST_WORD}
    for way, share in ways.items():
        rivals = [each for each in fuller.get((name, way), []) if way == "first" or kinds[each.name] == kind]
        if rivals and profile.has(rivals[0].uses, share):
            return rivals[0].name if rivals[0].uses >= _BY_FAR * sum(each.uses for each in rivals) else name
    return name


def _shown(profile: Profile) -> str:
    known = known_names().get(profile.name)
    return known.spelling if known and profile.case == Case.NONE else profile.spelling
