"""English syllables from spelling: runs of vowels, corrected for the commonest exceptions."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mining.text.strings import bytes_and_offsets, matches

_END = "(?:[^a-z]|$)"
_CONSONANT = "[b-df-hj-np-tv-xz]"
_SILENT_VOWEL = "|".join(
    [
        f"[aeiouy](?:{_CONSONANT}*[b-df-hjkmnpqstv-xz]|[lr]?[lr])e{_END}",  # "rate" but not "table"
        f"[aeiouy](?:{_CONSONANT}*[bdfjkmnpqtvw]|[lr]?[lr]|th)es{_END}",  # "rates" but not "races"
        f"[aeiouy](?:{_CONSONANT}*[bcfghjkmnpqsvwxz]|[lr]?[lr])ed{_END}",  # "raced" but not "rated"
        f"[aeiouy]{_CONSONANT}e(?:ly|ments?|ful|less|ness|ways?|m[ae]n|land){_END}",  # "safely"
        f"[aeiou]n?[gq]ue[sd]?{_END}",  # "league"
        "^(?:home|life|fire|some|time|wide|safe|state|house|horse|share|stake|take|spokes)[b-df-hkmptw][a-z]{2}",
    ]
)
_SPLIT_VOWELS = "|".join(
    [
        "[^cgst]ia|[ct]iat|[^cghlnstx]io|iu|eo[^pru]|[^gq]u[ao]",  # "media", "radio", "video", "annual"
        f"[aeiouy]ings?{_END}|[aeou]y[aeiou][^sd]",  # "going", "player"
        f"[a-z]{{2}}ie(?:r|st)s?{_END}|iet|[cl]ien[tc][^a-z]|scien|creat[^u]|^rea[cl][it]|^re[eiou][nlp][a-z]{{3}}",
        f"[aeiou]{_CONSONANT}+eas?{_END}|sms?{_END}|^mc|[dst]n't",  # "area", "tourism", "didn't"
        "[aeiou]ires?$|ires?$|ired$|^[hs]?ours?$",  # "fire", "hour"
    ]
)


def count_syllables(tokens: pa.StringArray) -> NDArray[np.int64]:
    """At least one for each token, so a number or a word in another script has one."""
    lower = pc.ascii_lower(tokens)
    letters, offsets = bytes_and_offsets(lower)
    is_vowel = np.isin(letters, list(b"aeiouy"), kind="table")
    follows_vowel = np.concatenate([[False], is_vowel])
    follows_vowel[offsets] = False
    runs = np.diff(np.searchsorted(np.flatnonzero(is_vowel & ~follows_vowel[:-1]), offsets))
    silent, split = matches(lower, _SILENT_VOWEL), matches(lower, _SPLIT_VOWELS)
    return np.asarray(np.maximum(runs - silent + split, 1))
