import tempfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mining
from mining.analyses.near_duplicates import repeats
from mining.analyses.near_duplicates.fingerprints import fingerprint
from mining.analyses.near_duplicates.matching import assign_groups
from tests.analyses.near_duplicates.brute_force import similar_pairs
from tests.tables import assert_same_table

ALONE = {"only": "near-duplicates", "report": False}
HEADLINE = "Oil prices rise sharply as Opec agrees to cut output"
COMPANIES = ["Acme", "Zorblat", "Apple", "Shell", "Target", "Nokia", "Summit Inc", "Harbor Inc", "Firm A", "Firm B"]


def groups_of(texts, **settings):
    with tempfile.TemporaryDirectory() as out:
        results = mining.run(pd.DataFrame({"text": texts}), out, **ALONE, **settings)
        return results.table("documents").near_duplicate_group.to_numpy()


def test_copies_of_a_headline_share_a_group():
    copies = [
        HEADLINE,
        f"UPDATE 2-{HEADLINE}",
        f"RPT-UPDATE 3-{HEADLINE} - Reuters",
        f"{HEADLINE} - The Sydney Morning Herald",
        f"{HEADLINE} | Politico",
        f"{HEADLINE.title()} - The Verge",
        HEADLINE.upper(),
        HEADLINE.replace("rise", "climb"),
        HEADLINE.replace("sharply", "vertiginously"),
        HEADLINE.replace("output", "its output"),
    ]
    others = ["Oil prices fall as demand slows", "Quake hits Chile - BBC News", "Quake hits Chile", "???", "!!!", "???"]
    assert groups_of(copies + others).tolist() == [0] * 10 + [10, 11, 11, 13, 14, 13]


@pytest.mark.parametrize(
    "template",
    [
        "{} reports record results for the third quarter and raises its full year dividend",
        "Regulator fines {} over late filing of its accounts for the third year in a row",
        "State Street Global - Rule 8.3 - {}",
        "/C O R R E C T I O N -- {}/",
    ],
)
@pytest.mark.parametrize("case", [str, str.title, str.lower, str.upper])
def test_templates_about_different_companies_stay_apart(template, case):
    companies = [*COMPANIES, "Qfund 40", "Qfund 100"]
    if template.startswith("/"):  # it has every letter but B
        companies.remove("Firm A")
    # The template with no company in it is like every one of them, and must not link them.
    texts = [case(template.format(company)) for company in ["", *companies]]
    assert len(set(groups_of(texts)[1:])) == len(companies)


def test_the_threshold_is_a_setting():
    texts = [HEADLINE, HEADLINE.replace("rise", "climb")]  # 9 words of 11
    assert groups_of(texts, near_duplicate_threshold=0.81).tolist() == [0, 0]
    assert groups_of(texts, near_duplicate_threshold=0.82).tolist() == [0, 1]


WORDS = ["oil", "prices", "rise", "fall", "again", "after", "strike", "in", "weak", "demand", "the", "zorblat"]


@given(
    st.lists(st.sets(st.sampled_from(WORDS), min_size=1), min_size=1, max_size=30),
    st.sampled_from([0.5, 0.6, 0.7, 0.8, 1.0]),
)
def test_each_text_joins_its_most_similar_earlier_copy(sets, threshold):
    sets = [{"markets", *words} for words in dict.fromkeys(map(frozenset, sets))]
    texts = ["markets " + " ".join(sorted(words - {"markets"})) for words in sets]
    pairs = {(i, j) for i, j, are_copies in similar_pairs(texts, threshold) if are_copies}
    expected = []
    for j, words in enumerate(sets):
        earlier = [i for i in range(j) if (i, j) in pairs]
        best = max(earlier, key=lambda i: len(sets[i] & words) / len(sets[i] | words), default=None)
        expected.append(j if best is None else expected[best])
    rows = {"position": np.arange(len(texts)), "group": np.full(len(texts), -1)}
    assert assign_groups(pa.table(fingerprint(pa.array(texts)) | rows), threshold).tolist() == expected


def test_groups_hold_the_pairs_that_brute_force_finds(shared_data):
    texts = pd.read_csv(shared_data / "reuters" / "2008.csv.xz", nrows=20_000).headline_text.drop_duplicates().tolist()
    groups = groups_of(texts, partition_size=6_000)
    found = [groups[i] == groups[j] for i, j, are_copies in similar_pairs(texts, 0.7) if are_copies]
    assert len(found) > 500
    assert np.mean(found) >= 0.95


def test_updates_match_against_history_and_keep_the_ids(demo_rows, tmp_path, monkeypatch):
    monkeypatch.setattr(repeats, "GROUPS_LISTED", 5)
    groups = []
    for night in range(11):
        rows = demo_rows[["publish_date", "headline_text"]][night * 100 : night * 100 + 100].reset_index(drop=True)
        rows.loc[0, "headline_text"] = (
            f"UPDATE {night + 1}-{HEADLINE}" if night % 5 else HEADLINE.replace("rise", "jump")
        )
        rows.to_csv(tmp_path / f"{night:02}.csv", index=False)
        updated = mining.update(tmp_path / "*.csv", tmp_path / "updated", **ALONE)
        earlier, groups = groups, updated.table("documents").near_duplicate_group.tolist()
        assert groups[: len(earlier)] == earlier
    assert groups[::100] == [0] * 11

    listed, documents = updated.table("near_duplicates"), updated.table("documents")
    members = documents.groupby("near_duplicate_group")
    assert listed.copies.tolist() == members.size().nlargest(5).tolist()
    for group in listed.itertuples():
        own = members.get_group(group.near_duplicate_group)
        assert (group.copies, group.distinct_texts) == (len(own), own.text.nunique())
        assert (group.first_date, group.last_date) == (own.date.min(), own.date.max())
        assert [group.text, *group.variants] == own.text.unique()[:4].tolist()

    full = mining.run(tmp_path / "*.csv", tmp_path / "full", partition_size=170, **ALONE)
    for other in (full, mining.update(out=tmp_path / "updated", refit=True, report=False)):
        assert other.table("documents").near_duplicate_group.tolist() == groups
        assert_same_table(other.table("near_duplicates"), listed)
