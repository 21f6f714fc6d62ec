import itertools
import re

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.text import habits
from mining.text.cleaning import clean
from mining.text.habits import Habits, draw_sample
from mining.text.tails import MARKS, Tails

STORIES = [
    " ".join(words)
    for words in itertools.product(
        ["Harbour board", "City council", "Rail union", "School trust", "Water firm"],
        ["rejects", "backs", "delays", "reviews"],
        ["new pay offer", "plan for a bridge", "cut in funding", "move to the coast", "ban on night work"],
    )
]


def table(texts, **columns):
    columns = {"source": "a", "outlet": None, "link": None, "language": None} | columns
    filled = {name: value if isinstance(value, list) else [value] * len(texts) for name, value in columns.items()}
    return pa.table({name: pa.array(values, pa.string()) for name, values in ({"text": texts} | filled).items()})


def unwrapped(texts, known=None, **columns):
    rows = table(texts, **columns)
    found = (known or Habits()).learn(draw_sample(rows, len(rows))).unwrap(rows, clean(rows["text"]))
    bare = [cut or text for cut, text in zip(found["bare_text"].to_pylist(), texts, strict=True)]
    return bare, found["outlet"].to_pylist()


@pytest.mark.parametrize(
    ("form", "outlet"),
    [
        ("{} - BBC News", "BBC News"),
        ("{} | Politico", "Politico"),
        ("{} (AP)", "AP"),
        ("{} [Reuters]", "Reuters"),
        ("{} — The Lowtown Evening Courier", "The Lowtown Evening Courier"),
        ("{} :: lowtown.co.uk", "lowtown.co.uk"),
        ("{} (AP) - Yahoo News", "Yahoo News"),
        ("{} - ABC News - All the day's stories, with pictures", "ABC News"),
        ("{}（共同通信）", "共同通信"),
        ("LOWTOWN, Ohio (AP) — {}", "AP"),
        ("(Reuters) - {}", "Reuters"),
        ("BBC News - {}", "BBC News"),
    ],
)
def test_a_plain_name_is_cut_from_a_single_headline(form, outlet):
    assert unwrapped([form.format("Quake hits Chile")]) == (["Quake hits Chile"], [outlet])


@pytest.mark.parametrize(
    "form",
    [
        "{} - minister",
        "{} - Minister",
        "{} - UN",
        "{} - strikers",
        "{} - Bad News for Commuters",
        "{} | A Rising Star",
        "{} - Oct 12",
        "{} (video)",
        "{} - Acme Ltd",
    ],
)
@pytest.mark.parametrize("count", [1, 30])
def test_other_last_parts_keep_their_words(form, count):
    count = 2 if count > 1 and ("News" in form or "Star" in form) else count  # repeated, these would be taglines
    texts = [form.format(story) for story in STORIES[:count]] + STORIES[count:]
    assert unwrapped(texts) == (texts, [None] * len(texts))


def test_labels_and_their_subjects_are_not_headlines_and_outlets():
    notices = [f"Acme Fund {number} - Net Asset Value" for number in range(50)]
    columns = [f"Word of the Day | {word}" for word in ("Surly", "Serpentine", "Lucid", "Wan", "Terse", "Glib")]
    assert unwrapped(notices)[0] == notices
    assert unwrapped(columns)[0] == columns


def test_someone_in_the_news_is_no_outlet():
    texts = [f"{story} - Okafor" for story in STORIES[:5]] + [f"{story} as Okafor looks on" for story in STORIES[5:20]]
    assert unwrapped(texts)[0] == texts


def test_a_row_names_its_own_outlet():
    texts = ["Mill shuts - The Zorblat", "Mill shuts | Quux", "Mill shuts - Quux", "Mill shuts - Quux | Desk 9"]
    bare, outlets = unwrapped(
        texts, outlet=["zorblat", None, "Other", "Quux | Desk 9"], link=[None, "https://www.quux.co.uk/1", None, None]
    )
    assert bare == ["Mill shuts", "Mill shuts", texts[2], "Mill shuts"]
    assert outlets == ["zorblat", "Quux", "Other", "Quux | Desk 9"]


def test_one_sites_tagline_is_learned_among_many_rows():
    others = [f"{story} in week {week}" for story in STORIES for week in range(60)]
    texts = [f"{story} - Zorblat | Your town, your news, first" for story in STORIES[:4]] + others
    bare, _ = unwrapped(texts, outlet=["site 1"] * 4 + ["site 2"] * len(others))
    assert bare == STORIES[:4] + others


def test_an_aggregators_rare_outlets_go_by_its_rule_but_another_files_do_not():
    names = ["Zorblat", "Quux", "Frobnitz"] * 10 + ["Wibble", "The Plugh (HK)", "Xyzzy | NZ"]
    signed = [f"{story} - {name}" for story, name in zip(STORIES, names, strict=False)] + ["Talks resume - envoys"]
    plain = [*STORIES[50:60], "Rates must rise again - Okafor"]
    bare, outlets = unwrapped(signed + plain, source=["feed"] * len(signed) + ["wire"] * len(plain))
    assert bare == [*STORIES[: len(names)], "Talks resume - envoys", *plain]
    assert outlets[: len(names)] == names


def test_what_was_learned_holds_on_a_later_night():
    first = Habits().learn(draw_sample(table([f"{story} - Zorblat" for story in STORIES]), 100))
    stored = Habits.from_json(first.to_json())
    assert unwrapped(["Mill shuts | Zorblat", "Mine opens - Wibble"], stored)[0] == ["Mill shuts", "Mine opens"]


TEXTS = st.lists(st.lists(st.sampled_from(["a", "é", " ", ")", "]", "）", "-", *MARKS]), max_size=7).map("".join))


@given(TEXTS, st.integers(0, 2))
def test_tails_are_those_of_a_regular_expression(texts, start):
    closers = {" (": r"\)", " [": r"\]", "（": "）", "【": "】"}
    expected = []
    for row, text in enumerate(texts[start:]):
        found = [re.fullmatch(f"(.+){re.escape(mark)}(.+){closers.get(mark, '')}", text) for mark in MARKS]
        if found := [each for each in found if each]:
            expected.append((row, max(len(each[1]) for each in found)))
    parts = Tails.of(pa.array(texts, pa.string())[start:])
    assert parts.rows.tolist() == [row for row, _ in expected]
    for head, (row, longest) in zip(parts.heads.to_pylist(), expected, strict=True):
        assert head in (texts[start + row][:longest], texts[start + row][: longest - 1])  # " ｜ " holds "｜"


@given(st.lists(st.text("abc", max_size=3), max_size=30), st.integers(0, 30))
def test_the_sample_does_not_depend_on_the_partitioning(texts, cut):
    rows = table(texts, link=[str(place) for place in range(len(texts))])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(habits, "SAMPLE_SIZE", 5)
        parts = [draw_sample(part, len(rows)) for part in (rows[:cut], rows[cut:])]
        assert draw_sample(pa.concat_tables(parts), len(rows)) == draw_sample(rows, len(rows))
