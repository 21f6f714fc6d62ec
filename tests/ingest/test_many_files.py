import json

import pytest

import mining
from mining.store import inputs
from mining.store.pruning import prune


@pytest.fixture
def filled(inbox, monkeypatch):
    monkeypatch.setattr(inputs, "MOST_LISTED", 2)
    add(inbox, *"abcd")
    return inbox


def add(inbox, *names):
    for name in names:
        inbox.write(f"{name}.csv", f"2024-01-01,Story {name}")
    return inbox.update()


def listed(inbox):
    """What the newest manifest has in itself, and the commit that wrote its table of the rest."""
    manifest = json.loads(max(inbox.out.glob("commits/*.json")).read_text())
    return [each["source"][-5] for each in manifest["inputs"]], int(manifest["earlier_inputs"][5:11])


def recorded(inbox):
    return {each["source"][-5]: each["documents"] for each in mining.open(inbox.out).manifest["inputs"]}


def test_a_manifest_lists_only_the_latest_of_many_files(filled):
    assert listed(filled) == ([], 1)
    filled.write("b.csv", "2024-01-01,Story b", "2024-01-02,More of b")
    assert add(filled, "e").manifest["added"]["rows_read"] == 2
    assert listed(filled) == (["b", "e"], 1)
    prune(mining.open(filled.out).snapshot.out, 1)
    assert list(recorded(filled).items()) == [("a", 1), ("b", 2), ("c", 1), ("d", 1), ("e", 1)]
    assert not filled.update().published

    add(filled, "f")
    assert listed(filled) == ([], 3)
    filled.forget("c.csv")
    assert recorded(filled) == {"a": 1, "b": 2, "d": 1, "e": 1, "f": 1}


def test_a_run_replaces_results_whose_table_of_inputs_is_lost(filled):
    (filled.out / mining.open(filled.out).manifest["earlier_inputs"]).unlink()
    with pytest.raises(mining.InputError, match=r"inputs\.parquet: this stored file is damaged.*--replace"):
        filled.update(refit=True)
    filled.run(filled.out, replace=True)
    assert recorded(filled) == dict.fromkeys("abcd", 1)
