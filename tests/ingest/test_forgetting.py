import shutil

import pytest
from distributed import Client, LocalCluster

import mining
from tests.tables import assert_same_results


def test_every_table_is_as_if_the_source_had_never_come(inbox, demo_rows, tmp_path):
    def arrive(name, rows):
        rows.to_csv(inbox.folder / name, index=False)
        return inbox.folder / name

    mining.run(
        arrive("a.csv", demo_rows[:400]), inbox.out, report=False, track="council", **{"with": "near-duplicates"}
    )
    shutil.copytree(inbox.out, tmp_path / "never")
    wrong = demo_rows[390:600].copy()
    wrong.loc[595:, "headline_text"] = ""
    wrong.loc[590:, "publish_date"] = demo_rows.publish_date.iloc[-1]
    arrive("b.csv", wrong)
    before = inbox.update()
    later = arrive("c.csv", demo_rows[500:700].sample(frac=1, random_state=0))
    inbox.update()
    never = mining.update(later, tmp_path / "never", report=False)

    results = mining.forget(inbox.out, inbox.folder / "b.csv")
    assert_same_results(results, never, but=["drift"])
    for field in ("counts", "inputs", "reject_reasons", "first_date", "last_date"):
        assert results.manifest[field] == never.manifest[field]
    assert results.manifest["models"] == before.manifest["models"]


@pytest.mark.parametrize("others", [0, 1])
def test_a_file_with_wrong_dates_is_read_afresh(others, inbox, headlines, monkeypatch):
    inbox.write("a.csv", *["2024-03-01,oil prices rise"] * others)
    inbox.write("b.csv", "01/02/2024,gold prices fall", "02/02/2024,gold prices rise")
    mining.update(inbox.folder, inbox.out, date_order="month-first", report=False)
    monkeypatch.chdir(inbox.folder)
    forgotten = headlines("forget", inbox.out, "b.csv")
    assert (forgotten.status, len(inbox.column())) == (0, others)
    assert "with 2 documents" in forgotten.out
    assert "gold prices fall" not in (inbox.out / "report.html").read_text("utf-8")
    results = inbox.update(date_order="day-first")
    assert list(map(str, inbox.column("date")[others:])) == ["2024-02-01", "2024-02-02"]
    assert results.manifest["first_date"] == "2024-02-01"


def test_an_edited_headline_stands_in_for_the_forgotten_one(inbox):
    for name, text in [("a.csv", "storm nears"), ("b.csv", "storm hits"), ("c.csv", "storm kills two")]:
        inbox.write(name, f"{text},n.org/1", header="headline,link")
        inbox.update()
        (inbox.folder / name).unlink()
    inbox.forget("a.csv")
    assert (inbox.column(), inbox.counts("passed_over")) == (["storm hits"], (1,))


@pytest.mark.parametrize("is_on_record", [False, True])
def test_a_renamed_file_is_forgotten_by_its_new_name(is_on_record, inbox):
    inbox.write("0.csv", "2024-01-02,oil rises")
    path = inbox.write("a.csv", "2024-01-02,gold falls")
    inbox.update()
    path.rename(inbox.folder / "b.csv")
    if is_on_record:
        inbox.write("b.csv", "2024-01-02,gold falls", "2024-01-03,rain due")
    inbox.update()
    inbox.forget("b.csv")
    assert inbox.column() == ["oil rises"]


def test_sources_are_named_by_folder_or_pattern_and_a_mistake_changes_nothing(inbox):
    (inbox.folder / "wire").mkdir()
    for name in ("a.csv", "b1.csv", "b2.csv", "wire/c.csv"):
        inbox.write(name, f"2024-01-02,news in {name}")
    inbox.update()
    with pytest.raises(mining.InputError, match=r"holds nothing from .*a.cvs. Did you mean .*a.csv\?"):
        inbox.forget("b1.csv", "a.cvs")
    assert inbox.forget("b*.csv", "wire").manifest["commit"] == 2
    assert inbox.column() == ["news in a.csv"]


@pytest.mark.system
def test_rows_are_judged_and_forgotten_on_workers_that_share_no_disk(inbox, monkeypatch):
    lines = [f"2024-01-02,story {n},n.org/{n}" for n in range(30)]
    monkeypatch.setattr("mining.engine.backends.existing._shares_disk", lambda _: False)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, protocol="tcp://", processes=False, **loopback) as cluster,
        Client(cluster),
    ):
        inbox.write("a.csv", *lines[:20], header="date,headline,link")
        inbox.write("b.csv", *lines[10:29], lines[29][:-1], header="date,headline,link", end="")
        inbox.update(partition_size=8)
        inbox.write("b.csv", *lines[10:], header="date,headline,link")
        inbox.update()
        inbox.forget("a.csv")
    assert inbox.column() == [f"story {n}" for n in range(10, 30)]
    assert inbox.counts("passed_over") == (0,)
