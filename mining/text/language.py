"""Whether text is in English, judged from function words and letters."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from mining.text.stopwords import ENGLISH
from mining.text.strings import as_mask, is_among
from mining.text.tokens import Tokens

# Of the commoner languages that are written mostly in ASCII letters.
_FOREIGN_FUNCTION_WORDS = (
    "der die das und von mit den im zu ein eine ist nicht auf bei nach gegen de la el los las en del que por con para "
    "una al se le les des du et un une est dans pour sur au aux il di che della nel da em na um uma com het een van "
    "voor op och att av med og til er som dan yang ke untuk dari ang ng sa ya wa ve bir ile nie od ja ei"
)
_LEAST_FOREIGN_SHARE = 0.1


@dataclass(frozen=True)
class LanguageSigns:
    words: int = 0
    english: int = 0
    foreign: int = 0

    @classmethod
    def of(cls, words: Tokens) -> LanguageSigns:
        uses = np.bincount(words.ids, minlength=len(words.vocabulary))
        is_ascii = as_mask(pc.string_is_ascii(words.vocabulary))
        is_foreign = is_among(words.vocabulary, _FOREIGN_FUNCTION_WORDS.split()) | ~is_ascii
        return cls(len(words.ids), int(uses[is_among(words.vocabulary, ENGLISH)].sum()), int(uses[is_foreign].sum()))

    def __add__(self, other: LanguageSigns) -> LanguageSigns:
        return LanguageSigns(self.words + other.words, self.english + other.english, self.foreign + other.foreign)

    @property
    def is_mostly_foreign(self) -> bool:
        return self.foreign > max(self.english, _LEAST_FOREIGN_SHARE * self.words)
