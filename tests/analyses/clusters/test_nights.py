import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mining
from mining.analyses.clusters.drift import Baseline
from mining.demo import generate
from mining.settings import Settings


@pytest.fixture(scope="module")
def themes():
    rows = generate(6_000, themes=6).to_pandas().drop_duplicates("headline_text")
    return [rows[["headline_text"]] for _, rows in rows.groupby("theme")]


@pytest.fixture
def night(tmp_path, themes):
    """Adds a slice of some themes to OUT, or starts it with them."""

    def add(numbers, rows, **settings):
        for number in numbers:
            themes[number][rows].to_csv(tmp_path / f"{number}-{rows.start}.csv", index=False)
        return mining.update(str(tmp_path / "*.csv"), tmp_path / "out", only="clusters", report=False, **settings)

    return add


def cluster_by_text(results):
    return results.table("documents").set_index("text")["cluster"]


def test_drift_is_quiet_for_more_of_the_same_and_loud_for_a_new_theme(night):
    first = night([0, 1, 2], slice(0, 300), clusters=3)
    same = night([0, 1, 2], slice(300, 400))
    assert any("still fits" in notice for notice in same.notices)
    other = night([3], slice(0, 100))
    assert any("--refit" in notice for notice in other.notices)

    drift = other.table("drift")
    assert drift[["update", "rows", "refit_due"]].to_numpy().tolist() == [[1, 300, False], [2, 100, True]]
    assert drift["similarity"][0] == pytest.approx(drift["fitted_similarity"][0], rel=0.05)
    assert drift["unknown_share"][1] > 0.5
    assert other.table("clusters")["label"].tolist() == first.table("clusters")["label"].tolist()
    assert cluster_by_text(other)[cluster_by_text(first).index].equals(cluster_by_text(first))


def test_drift_counts_unknown_terms_and_ignores_repeats_and_empty_rows(tmp_path):
    def add(name, *texts):
        (tmp_path / f"{name}.csv").write_text("\n".join(["text", *texts]))
        return mining.update(tmp_path / f"{name}.csv", tmp_path / "out", only="clusters", report=False)

    add("first", "storm floods town", "storm closes town", "shares fall again", "shares rise")
    add("second", "storm floods town", "of the")
    third = add("third", "storm wrecks pier", "zebra")
    assert "Drift: 2 new rows are too few to judge by." in third.notices
    drift = third.table("drift")
    assert drift["rows"].tolist() == [0, 2]
    assert drift["unknown_share"].fillna(-1).tolist() == [-1, 3 / 4]


def test_rows_that_get_no_cluster_call_for_a_refit():
    baseline = Baseline(unknown_share=0.9, similarity=0.0, similarity_spread=0.0, unassigned_share=0.05)
    assert baseline.misfits(400, 0.9, 0.0, 0.15) == []
    assert baseline.misfits(400, 0.9, 0.0, 0.55) == ["55% of them got no cluster, against 5% at the fit"]


@pytest.mark.parametrize(
    "flags", [["0=Crime, courts", "2=Markets"], ["0=Crime, courts,2=Markets"], "0 = Crime, courts; 2 = Markets"]
)
def test_names_can_be_given_as_flags(flags):
    assert Settings.of({"cluster_names": flags}).cluster_names == {0: "Crime, courts", 2: "Markets"}


def test_a_refit_keeps_ids_and_names_though_sizes_change_order(night):
    first = night([0, 1, 2], slice(0, 200), clusters=3, cluster_names={"1": "Mine"})
    before = cluster_by_text(first)
    smallest = int(first.table("documents").query("cluster == 2")["source"].iloc[0].split("/")[-1][0])
    refitted = night([smallest], slice(200, 260), refit=True)
    assert cluster_by_text(refitted)[before.index].equals(before)
    assert refitted.table("lineage")["event"].tolist() == ["continued"] * 3
    assert refitted.table("clusters")["label"][1] == "Mine"
    assert refitted.table("clusters")["size"].tolist() == [200, 200, 260]


def test_a_retired_id_is_never_used_again(night):
    night([0, 1, 2], slice(0, 200), clusters=3)
    merged = night([], slice(0), refit=True, clusters=2).table("lineage")
    assert sorted(merged["event"]) == ["continued", "continued", "merged", "retired"]
    retired = merged.set_index("event")["previous_cluster"]["retired"]

    night([3], slice(0, 200))
    grown = night([], slice(0), refit=True, clusters=4, cluster_names={int(retired): "Gone"})
    assert set(grown.table("clusters")["cluster"]) == set(cluster_by_text(grown)) == {0, 1, 2, 3, 4} - {retired}
    assert sorted(grown.table("lineage").query("refit == 2 and event == 'new'")["cluster"]) == [3, 4]
    assert any('"Gone" is not used' in notice for notice in grown.notices)
    assert "drift" not in grown.tables
    assert len(night([0], slice(200, 210)).table("lineage")) == len(grown.table("lineage"))


def test_a_new_theme_takes_one_place_and_leaves_the_other_clusters_alone(night):
    before = cluster_by_text(night([0, 1, 2], slice(0, 200), clusters=4))
    refitted = night([3], slice(0, 200), refit=True)
    after = cluster_by_text(refitted)
    assert set(after.drop(before.index)) == {4}
    assert (after[before.index] == before).mean() > 0.8
    assert sorted(refitted.table("lineage")["event"]) == ["continued"] * 3 + ["merged", "new", "retired"]


TEXTS = st.lists(
    st.lists(st.sampled_from(["storm", "flood", "bank", "rates", "goal", "the"]), min_size=1).map(" ".join),
    min_size=1,
    max_size=8,
)


@settings(max_examples=8)
@given(TEXTS, TEXTS, st.sampled_from([None, "auto"]))
def test_tables_agree_with_the_rows_after_any_update_and_refit(tmp_path_factory, first, second, k):
    folder = tmp_path_factory.mktemp("nights")
    for name, texts, refit in (("first", first, False), ("second", second, False), ("third", first, True)):
        (folder / f"{name}.csv").write_text("\n".join(["text,night", *(f"{text},{name}" for text in texts)]))
        options = {"only": "clusters", "report": False, "clusters": k, "restarts": 1, "refit": refit}
        results = mining.update(folder / f"{name}.csv", folder / "out", **options)
        clusters, assigned = results.table("clusters").set_index("cluster"), cluster_by_text(results)
        assert clusters["size"].to_dict() == assigned[assigned >= 0].value_counts().to_dict()
        assert (assigned.groupby("text").nunique() == 1).all()
        assert clusters["label"].is_unique
        assert results.table("cluster_map")[["x", "y"]].notna().all(axis=None)
