"""The query language: Lucene's words, phrases, AND, OR, NOT, `-`, `+`, brackets and closing `*`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput

from mining.errors import InputError

LONGEST_QUERY = 1_000_000
MOST_TERMS = 1_024
DEEPEST_NESTING = 50

# A sign counts only where it touches what follows. Other punctuation is passed over, as it is in a headline.
_GRAMMAR = r"""
    group: (all OR?)* all
    ?all: single (_AND single)*
    ?single: (_NOT | _MINUS) single -> excluded
        | _PLUS single -> required
        | "(" group ")"
        | PHRASE
        | WORD
    OR.3: /(OR|\|\|)(?![^\s()"])/
    _AND.3: /(AND|&&)(?![^\s()"])/
    _NOT.3: /NOT(?![^\s()"])/
    _MINUS.3: /-(?=[\w("])/
    _PLUS.3: /\+(?=[\w("])/
    PHRASE: /"[^"]*"/
    WORD: /[^\s()"]+/
    PUNCTUATION.2: /[^\w\s()"*]+(?![^\s()"])/
    %ignore PUNCTUATION
    %ignore /\s+/
"""
_SYNTAX = re.compile(r'["()*]|(?<!\S)(?:[-+]\w|(?:AND|OR|NOT|&&|\|\|)(?!\S))')
_STRAIGHT_QUOTES = str.maketrans("“”„", '"""')
_STRAY_STAR = re.compile(r'(?<![^\W_])\*|\*(?=[^\s")])')
_FIELD = re.compile(r'(?<![^\s(+-])[a-z_]+:(?=[\w"(\[])')
_NEARNESS = re.compile(r'(?<=[\w")])(~\d*|\^\d[\d.]*)(?![^\s)])')
_SHOWN_AROUND = 40


@dataclass(frozen=True)
class Term:
    """A word or phrase. Without quotes or a star, a single word stands for all its forms."""

    text: str
    is_quoted: bool = False

    def __str__(self) -> str:
        return f'"{self.text}"' if self.is_quoted else self.text


@dataclass(frozen=True)
class Not:
    part: Query

    def __str__(self) -> str:
        return f"NOT {_bracketed(self.part)}"


@dataclass(frozen=True)
class And:
    parts: tuple[Query, ...]

    def __str__(self) -> str:
        return " AND ".join(map(_bracketed, self.parts))


@dataclass(frozen=True)
class Or:
    parts: tuple[Query, ...]

    def __str__(self) -> str:
        return " OR ".join(map(_bracketed, self.parts))


Query = Term | Not | And | Or

EVERYTHING = Term("*")


def check_text(text: object) -> str:
    """The text of a query, with any bytes that were not text replaced."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"Nothing to look for in {text!r}. Give some words.")
    if len(text) > LONGEST_QUERY:
        raise InputError(f"The query has {len(text):,} characters. Cut it to {LONGEST_QUERY:,}.")
    return text.encode(errors="replace").decode()


def is_plain(text: str) -> bool:
    """Whether it is only words, with no quote, bracket or operator."""
    text = text.translate(_STRAIGHT_QUOTES)
    return not (_SYNTAX.search(text) or _FIELD.search(text) or _NEARNESS.search(text))


def parse(text: str) -> Query:
    text = check_text(text).translate(_STRAIGHT_QUOTES)
    _check_pairs(text)
    unquoted = re.sub(r'"[^"]*"', lambda quoted: '"' * len(quoted[0]), text)
    if found := _FIELD.search(unquoted):
        raise _mistake(text, found.start(), "a query looks only at the text. Test a column with --where COLUMN=VALUE")
    if found := _NEARNESS.search(unquoted):
        raise _mistake(text, found.start(), f"{found[0][0]} is not supported. Join words with AND, or quote a phrase")
    try:
        query = _query(_parser().parse(text), text, depth=0)
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        place = len(text.rstrip()) if token is not None and token.type == "$END" else error.pos_in_stream or 0
        raise _mistake(text, place, "a word or a phrase is missing here") from None
    if (size := sum(1 for _ in terms_of(query))) > MOST_TERMS:
        raise InputError(f"The query has {size:,} words and phrases. Cut it to {MOST_TERMS:,}.")
    return query


def terms_of(query: Query, *, is_wanted: bool = True) -> Iterator[tuple[Term, bool]]:
    """Each term, and whether the query asks for it or against it."""
    if isinstance(query, Term):
        yield query, is_wanted
    elif isinstance(query, Not):
        yield from terms_of(query.part, is_wanted=not is_wanted)
    else:
        for part in query.parts:
            yield from terms_of(part, is_wanted=is_wanted)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="group", parser="lalr", lexer="basic", propagate_positions=True)


def _query(node: Tree[Token] | Token, text: str, depth: int) -> Query:
    if isinstance(node, Token):
        return _term(node, text)
    if depth > DEEPEST_NESTING:
        raise _mistake(text, node.meta.start_pos, f"brackets and operators go over {DEEPEST_NESTING} deep here")
    if node.data == "group":
        return _group(node.children, text, depth + 1)
    parts = [_query(child, text, depth + 1) for child in node.children]
    return Not(parts[0]) if node.data == "excluded" else _joined(And, parts)


def _group(nodes: list[Tree[Token] | Token], text: str, depth: int) -> Query:
    """As in Lucene, clauses side by side are alternatives, and one with a sign rules the whole group."""
    is_or = [isinstance(node, Token) and node.type == "OR" for node in nodes] + [False]
    clauses: dict[str, list[Query]] = {"alternative": [], "required": [], "excluded": []}
    for place, node in enumerate(nodes):
        if not is_or[place]:
            is_signed = isinstance(node, Tree) and node.data in clauses and not is_or[place - 1 if place else 1]
            role = node.data if is_signed and isinstance(node, Tree) else "alternative"
            clauses[role].append(_query(node, text, depth))
    wanted = clauses["required"] or ([_joined(Or, clauses["alternative"])] if clauses["alternative"] else [])
    return _joined(And, wanted + clauses["excluded"])


def _term(token: Token, text: str) -> Term:
    start = token.start_pos or 0
    if token == "*":
        return EVERYTHING
    if star := _STRAY_STAR.search(token):
        raise _mistake(text, start + star.start(), "a * can only close a word, as in climat*")
    if not re.search(r"\w", token):
        raise _mistake(text, start, "there is no word between these quotes")
    return Term(token.strip('"'), is_quoted=token.type == "PHRASE")


def _check_pairs(text: str) -> None:
    """The parser would stop at the end of the query, and the mistake is where the quote or bracket opened."""
    opened = []
    for mark in re.finditer(r'"[^"]*"|["()]', text):
        if mark[0] == '"':
            raise _mistake(text, mark.start(), "this quote is never closed")
        if mark[0] == "(":
            opened.append(mark.start())
        elif mark[0] == ")":
            if not opened:
                raise _mistake(text, mark.start(), "this bracket closes nothing")
            opened.pop()
    if opened:
        raise _mistake(text, opened[-1], "this bracket is never closed")


def _joined(kind: type[And | Or], parts: list[Query]) -> Query:
    flat = tuple(each for part in parts for each in (part.parts if isinstance(part, kind) else [part]))
    return flat[0] if len(flat) == 1 else kind(flat)


def _bracketed(query: Query) -> str:
    return f"({query})" if isinstance(query, And | Or) else str(query)


def _mistake(text: str, place: int, cause: str) -> InputError:
    start = max(0, place - _SHOWN_AROUND)
    excerpt = re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", text[start : place + _SHOWN_AROUND])
    return InputError(f"In the query, at character {place + 1}: {cause}.\n  {excerpt}\n  {' ' * (place - start)}^")
