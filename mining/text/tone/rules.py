"""The rules, as compiled passes over all the pieces of some texts. An END stands between texts, so no rule crosses one.

`senses`, `roles` and `tones` run along those pieces, and `known` holds the numbers of each sense.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mining.text.compiled import compiled
from mining.text.tone.lexicon import CLOSING_SENSE, OPENING_SENSE, Role

Numbers = NDArray[np.int32]
Senses = NDArray[np.int32]
Roles = NDArray[np.int8]
Tones = NDArray[np.float32]
Records = NDArray[Any]

# Compiled loops compare plain numbers.
_NONE, _FILLER, _REST, _LINK, _MOOD, _THING, _MODIFIER, _MOVE, _STATE, _CHANGE, _MEND = map(int, [*Role][: Role.PAUSE])
_PAUSE, _JOIN, _QUESTION, _STOP, _END = map(int, [*Role][Role.PAUSE :])

# How many words a rule looks across. A link counts as two when it looks ahead.
_BACK_TO_GOOD, _BACK_TO_BAD, _AHEAD, _SCOPE = 14, 5, 3, 3
_FURTHEST = 40  # pieces of any kind, which keeps the time linear

_ASKED = 0.6  # of a question's tone
_GOOD_OFFSETS_BAD = 0.6
_LEAST_SAY = 0.1  # of a sentence without tone, where one of tone 0.9 has 1


@compiled
def look_up(
    ids: Numbers, offsets: Numbers, words: Records, phrases: Records, firsts: Numbers, known: Records
) -> tuple[Senses, Roles, Tones]:
    """What each piece means alone, or as the start of the longest phrase there."""
    size = len(ids) + len(offsets)
    senses, roles, tones = np.zeros(size, np.int32), np.full(size, _END, np.int8), np.zeros(size, np.float32)
    for text in range(len(offsets) - 1):
        at, stop, capitals_tell, in_title = offsets[text], offsets[text + 1], False, False
        while at < stop:
            word = words[ids[at]]
            sense, node, length = word["sense"], word["stem"], 1
            for ahead in range(at + 1, stop if node else 0):
                stem = words[ids[ahead]]["stem"]
                if not stem:
                    break
                key, step, last = np.int64(node) << 32 | stem, firsts[node], firsts[node + 1]
                while last - step > 1:  # a binary search among the node's branches
                    middle = (step + last) // 2
                    step, last = (middle, last) if phrases[middle]["key"] <= key else (step, middle)
                if step == last or phrases[step]["key"] != key:
                    break
                node = phrases[step]["node"]
                if phrases[step]["sense"]:
                    sense, length = phrases[step]["sense"], ahead + 1 - at
            role = known[sense]["role"]
            is_name = (capitals_tell or in_title) and word["is_capitalised"] and not known[sense]["is_own"]
            if is_name and (role != _THING or in_title) and role < _PAUSE:  # "talks with Victory Bank", "'War Horse'"
                sense, role = 0, _NONE
            capitals_tell = word["is_lower"] or (capitals_tell and role < _JOIN)
            in_title = sense == OPENING_SENSE or (in_title and sense != CLOSING_SENSE)
            place = at + text + 1
            senses[place], roles[place], tones[place] = sense, role, known[sense]["value"]
            for rest in range(place + 1, place + length):
                roles[rest] = _REST
            at += length
    return senses, roles, tones


@compiled
def apply_moves(senses: Senses, roles: Roles, tones: Tones, known: Records) -> None:
    """Give each rise or fall the tone that its thing calls for."""
    last_moved = 0
    for at in range(len(roles)):
        role = roles[at]
        if role < _MOVE or role > _MEND:
            continue
        following = at + 1
        while roles[following] == _REST:
            following += 1
        before, after = _thing_before(senses, roles, known, at), _thing_after(senses, roles, known, following)
        if _MOVE <= roles[following] <= _MEND and role == _CHANGE:  # "ends higher", "biggest fall"
            tones[at] = 0
            continue
        if role == _CHANGE and before and known[senses[before]]["worth"] < 0 and roles[following] == _NONE:
            before = 0  # in "flood cuts highway", the flood is not what is cut
        looks_back = role == _STATE or (role != _CHANGE and before > 0 and before != last_moved)
        thing = before if looks_back else after or before
        if not thing:
            continue
        if thing == last_moved:  # "shares fall from record high"
            tones[at] = 0
            continue
        last_moved = thing
        tones[at] = known[senses[at]]["direction"] * (1 if role == _MEND else known[senses[thing]]["worth"])
        first = min(at, thing)
        while roles[first - 1] in (_THING, _REST, _MOOD) and at - first < _FURTHEST:  # "swine flu deaths"
            first -= 1
        for place in range(first, max(at, thing) + 1):
            if (roles[place] == _THING or place < thing < at) and tones[place] * tones[at] < 0:
                tones[place] = 0  # the move has said the opposite


@compiled
def _thing_before(senses: Senses, roles: Roles, known: Records, at: int) -> int:
    """The nearest, unless that only describes another ("cost of care") or says nothing ("crime rate"). 0 if none."""
    found, distance, is_open = 0, 0, True
    for place in range(at - 1, max(at - _FURTHEST, 0), -1):
        role = roles[place]
        if role >= _JOIN or (found and role >= _MOVE) or distance > _BACK_TO_GOOD:
            break
        if role == _PAUSE and roles[at] != _STATE:
            distance += _BACK_TO_BAD
        if role == _THING:
            worth = known[senses[place]]["worth"]
            if is_open and (worth or not found) and (worth >= 0 or distance <= _BACK_TO_BAD):
                found, is_open = place, worth == 0
        elif role == _LINK:
            is_open = True
        elif role == _NONE and found and known[senses[found]]["worth"] == 0:
            is_open = False
        distance += role != _FILLER and role != _REST
    return found


@compiled
def _thing_after(senses: Senses, roles: Roles, known: Records, start: int) -> int:
    """The last of the first run of things: "cuts profit forecast". 0 if none."""
    found, distance = 0, 0
    for place in range(start, min(start + _FURTHEST, len(roles))):
        role = roles[place]
        if role == _THING:
            if not found or known[senses[place]]["worth"] < 0 or known[senses[found]]["worth"] == 0:
                found = place
        elif role != _REST:
            distance += 0 if role == _FILLER else 2 if role == _LINK else 1
            if found or role >= _MOVE or distance > _AHEAD:
                break
    return found


@compiled
def apply_modifiers(senses: Senses, roles: Roles, tones: Tones, known: Records) -> None:
    """From right to left, so that "fails to" acts on what "avoid recession" came to."""
    for at in range(len(roles) - 1, 0, -1):
        if roles[at] != _MODIFIER:
            continue
        modifier, distance, has_acted = known[senses[at]], 0, False
        for place in range(at + 1, min(at + _FURTHEST, len(roles))):
            role = roles[place]
            if role >= _PAUSE or distance > _SCOPE:
                break
            if has_acted and role == _NONE:
                break
            has_acted |= tones[place] != 0
            if tones[place] < 0 and modifier["bad"] < 0:
                tones[at] *= 0.5
            tones[place] *= modifier["good"] if tones[place] > 0 else modifier["bad"]
            distance += 0 if role in (_FILLER, _REST) else 2 if role == _LINK else 1


@compiled
def add_up(senses: Senses, roles: Roles, tones: Tones, known: Records, texts: int) -> NDArray[np.float64]:
    """A sentence's good and bad each approach 1 as they pile up, and bad news drowns good.

    They pile up as squares, so that a few faint words do not amount to a strong one.
    A text's score is the mean of its sentences, in which the long and the strong have more say.
    `tones` are left as they counted.
    """
    scores, text = np.zeros(texts), 0
    good = bad = total = 0.0
    weight, background, length, says = 1.0, 1.0, 0, 0.0
    for at in range(1, len(roles)):
        role = roles[at]
        if role < _PAUSE:
            length += 1
            tones[at] *= weight * (background if role <= _THING else 1.0)
            if role != _FILLER:
                background = known[senses[at]]["after"] if role == _LINK else 1.0
            tone = min(max(tones[at], -1.0), 1.0)
            if tone > 0:
                good = np.sqrt(good**2 + (1 - good**2) * tone**2)
            elif tone < 0:
                bad = np.sqrt(bad**2 + (1 - bad**2) * tone**2)
        elif role <= _JOIN:
            join = known[senses[at]]
            good, bad = good * join["before"], bad * join["before"]
            if role == _JOIN or join["after"] < weight:
                weight = join["after"] if max(good, bad) > 0.25 or join["after"] < 0.5 else 1.0
        else:
            tone = good * (1 - bad) - bad * (1 - _GOOD_OFFSETS_BAD * good) if good and bad else good - bad
            tone *= _ASKED if role == _QUESTION else 1.0
            say = length * (_LEAST_SAY + abs(tone))
            total, says = total + say * tone, says + say
            good, bad, weight, background, length = 0.0, 0.0, 1.0, 1.0, 0
            if role == _END:
                scores[text] = total / says if says else 0.0
                text, total, says = text + 1, 0.0, 0.0
    return scores
