import json
import re
import shlex
import subprocess
import sys

import pytest

import mining
from mining.cli import COMMANDS

LIGHT = ["--only", "ngrams", "--no-report"]


@pytest.fixture(scope="module")
def out(demo_csv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    mining.run(demo_csv, folder, only="clusters,sentiment", clusters=5, report=False, partition_size=1000)
    return folder


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (None, [], "news.csv"),
        ("id,blurb\n1,Oil rises\n", [], '"id", "blurb"'),
        ("headline\n", [], "no rows"),
        ("", [], "news.csv"),
        ("headline\nOil rises\nGold falls\n", ["--only", "clusters", "--clusters", "3"], "--clusters"),
        ("headline\nOil rises\n", ["--clusterz", "3"], "--clusterz"),
        ("headline\nOil rises\n", ["--with", "topic"], "topics"),
        ("headline\nOil rises\n", ["--seed", "x"], 'seed = "x"'),
        ("headline\nOil rises\n", ["--ngrams", "1..9"], "at most 5"),
        ("headline\nOil rises\n", ["--job", "absent.toml"], "absent.toml"),
        ("headline,Polarity\nOil rises,1\n", ["--with", "sentiment", "--keep", "Polarity"], "--keep Polarity_"),
        ("headline,id\nOil rises,1\n,2\n", [], "row 2: no text"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_publishes_nothing(headlines, tmp_path, content, arguments, message):
    if content is not None:
        (tmp_path / "news.csv").write_text(content)
    result = headlines("run", tmp_path / "news.csv", "--out", tmp_path / "out", *LIGHT, *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert result.err.count("headlines: ") == 1
    assert not (tmp_path / "out" / "commits").exists()


def test_an_unwritable_out_exits_2(headlines, demo_csv):
    result = headlines("run", demo_csv, "--out", demo_csv / "out", *LIGHT)
    assert result.status == 2
    assert f"{demo_csv}/out" in result.err


def test_flags_override_the_job_file(headlines, demo_csv, tmp_path):
    job = tmp_path / "job.toml"
    job.write_text(
        f'inputs = ["{demo_csv}"]\nout = "{tmp_path}/out"\nseed = 4\nwith = ["sentiment"]\npartition-size = "1MB"'
    )
    summary = json.loads(headlines("run", "--job", job, "--seed", "7", "--json", *LIGHT).out)
    settings = mining.open(tmp_path / "out").manifest["settings"]
    assert (settings["seed"], settings["with_"], settings["partition_size"]) == (7, ["sentiment"], 7812)
    assert summary["counts"]["rows_read"] == 3000


def test_a_misspelt_setting_gets_a_suggestion(headlines, demo_csv, tmp_path):
    (tmp_path / "job.toml").write_text("clustres = 4")
    result = headlines("run", demo_csv, "--out", tmp_path, "--job", tmp_path / "job.toml", "--json")
    assert json.loads(result.out) == {
        "error": 'There is no setting "clustres". Did you mean "clusters"?',
        "exit_status": 2,
    }


def test_show_prints_the_summary_and_a_clusters_members(headlines, out):
    results = mining.open(out)
    summary = headlines("show", out).out
    assert "3,000 rows read" in summary
    assert all(label in summary for label in results.table("clusters").label)
    members = json.loads(headlines("show", out, "--cluster", 2, "--limit", 0, "--json").out)["rows"]
    assert [member["text"] for member in members] == results.table("documents").query("cluster == 2").text.tolist()
    assert headlines("show", out, "--cluster", 99).status == 2
    assert "clusters, documents" in headlines("show", out, "clustres").err


def test_help_lists_each_command_once_under_a_task(headlines, capsys):
    with pytest.raises(SystemExit):
        headlines("--help")
    shown = capsys.readouterr().out
    assert re.findall(r"^  ([a-z]+)  ", shown, re.MULTILINE) == COMMANDS
    assert re.search(r"^Ask the results a question:\n(  .*\n)*  count ", shown, re.MULTILINE)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("Jo's $news; 1", ["--with", "stories"], ["brief", "show", "focus", "count", "contrast", "stories", "show"]),
        ("-out", ["--only", "clusters", "--date-column", "none"], ["brief", "show", "focus", "search", "show"]),
        ("~out", ["--only", "ngrams"], ["brief", "count", "show"]),
    ],
)
def test_a_summary_ends_with_commands_that_work(headlines, demo_rows, tmp_path, monkeypatch, name, options, expected):
    monkeypatch.chdir(tmp_path)
    demo_rows[:400].to_csv("first.csv", index=False)
    demo_rows[400:450].to_csv("second.csv", index=False)
    first = json.loads(headlines("run", "first.csv", "--out", f"./{name}", "--no-report", "--json", *options).out)
    summary = headlines("update", "second.csv", "--out", f"./{name}").out
    lines = [line[line.index("headlines ") :] for line in summary.partition("Try next:\n")[2].splitlines()]
    assert [line.split()[1] for line in lines] == expected
    assert [line.split()[1] for line in first["next"]] == expected[1:]
    assert "Tables:" not in summary
    for line in lines:
        answer = headlines(*shlex.split(line)[1:])
        assert answer.status == 0, f"{line}\n{answer.err}"
    assert "documents" in answer.out.partition("Tables:")[2]


def test_a_kept_column_is_named_as_typed(headlines, demo_rows, tmp_path, monkeypatch):
    """It is stored as `source_`, since `documents` has a `source` of its own."""
    monkeypatch.chdir(tmp_path)
    demo_rows[:400].rename(columns={"outlet": "source"}).to_csv("news.csv", index=False)
    commands = [
        "run news.csv --out out --keep source --only sentiment,trends",
        "focus out --where source~paper --out papers",
        "count out --by source --where source~paper --to count.html",
        "contrast out --by source --to contrast.html",
    ]
    answers = [headlines(*command.split()) for command in commands]
    assert [answer.status for answer in answers] == [0] * len(commands)
    pages = [
        re.sub(r"<script>.*?</script>", "", (tmp_path / name).read_text("utf-8"), flags=re.DOTALL)
        for name in ("out/report.html", "papers/report.html", "count.html", "contrast.html")
    ]
    for shown in [*(answer.out + answer.err for answer in answers), *pages]:
        assert "source" in shown.lower()
        assert "source_" not in shown.lower()


def test_headlines_stay_text_in_a_terminal(headlines, tmp_path):
    (tmp_path / "news.csv").write_text("headline\n[bold]Oil[/red] \x1b[2J rises :smile:\n")
    headlines("run", tmp_path / "news.csv", "--out", tmp_path / "out", *LIGHT)
    assert "[bold]Oil[/red]  [2J rises :smile:" in headlines("show", tmp_path / "out", "documents").out


def test_results_of_a_newer_release_are_refused(headlines, tmp_path):
    (tmp_path / "commits").mkdir()
    (tmp_path / "commits" / "000001.json").write_text('{"format_version": 999}')
    assert "newer release" in headlines("show", tmp_path).err


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_imports_nothing_heavy(command):
    shown = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mining", command, "--help"], capture_output=True, text=True
    )
    assert f"example: headlines {command}" in shown.stdout
    assert not {"numpy", "pyarrow", "dask"} & {line.split("|")[-1].strip() for line in shown.stderr.splitlines()}
