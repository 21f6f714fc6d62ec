"""Getting the encoder, doing without it, and what it teaches."""

import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array
from sklearn.linear_model import Ridge

import mining
from mining.errors import InputError
from mining.features.meaning.encoder import load_encoder
from mining.features.meaning.model_files import find_model
from mining.features.meaning.space import Space
from mining.features.meaning.teaching import _corrections
from mining.settings import Settings

QUICK = {"only": "clusters", "report": False, "embed_rows": 100}


@pytest.fixture
def offline(tmp_path):
    """Runs a command with an empty cache, and a hub at a port of this machine where nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
        cache = {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_CACHE": str(tmp_path / "cache"), "HEADLINES_MODEL": ""}

        def run(*arguments):
            command = [sys.executable, "-m", "mining", *map(str, arguments)]
            return subprocess.run(command, env=os.environ | hub | cache, capture_output=True, text=True)

        yield run


def test_with_no_network_the_job_goes_on_by_words_and_says_so(offline, demo_rows, tmp_path):
    demo_rows[:200].to_csv(tmp_path / "news.csv", index=False)
    done = offline("run", tmp_path / "news.csv", "--out", tmp_path / "out", "--only", "clusters")
    assert done.returncode == 0, done.stderr
    results = mining.open(tmp_path / "out")
    assert results.manifest["findings"]["meaning"]["model"] is None
    for text in (" ".join(done.stdout.split()), " ".join(results.notices), (tmp_path / "out/report.html").read_text()):
        assert "goes by words alone" in text
    assert results.table("documents")["cluster"].min() == 0


def test_a_folder_serves_as_the_model_and_later_nights_need_neither_it_nor_a_network(
    offline, model, demo_rows, tmp_path
):
    (tmp_path / "model").mkdir()
    for file in find_model(model):
        shutil.copy(file, tmp_path / "model")
    demo_rows[:200].to_csv(tmp_path / "day.csv", index=False)
    demo_rows[200:260].to_csv(tmp_path / "night.csv", index=False)
    first = mining.run(tmp_path / "day.csv", tmp_path / "out", model=tmp_path / "model", **QUICK)
    assert first.manifest["findings"]["meaning"]["digest"] == load_encoder(model).digest
    shutil.rmtree(tmp_path / "model")
    done = offline("update", tmp_path / "night.csv", "--out", tmp_path / "out", "--no-report")
    assert done.returncode == 0, done.stderr
    assert len(mining.open(tmp_path / "out").search("thieves", measure="meaning")) == 10


@pytest.mark.parametrize(
    ("files", "cause"),
    [(None, "no such folder"), ([], "it needs tokenizer.json"), (["tokenizer.json", "model.onnx"], "does not load")],
)
def test_a_model_that_the_user_named_must_be_there(files, cause, demo_rows, tmp_path):
    if files is not None:
        (tmp_path / "model").mkdir()
    for name in files or ():
        (tmp_path / "model" / name).write_text("cut short")
    with pytest.raises(InputError, match=cause):
        mining.run(demo_rows[:20], tmp_path / "out", model=tmp_path / "model", **QUICK)


def test_word_vectors_come_close_to_the_encoder_on_texts_that_it_did_not_read(model, demo_rows, tmp_path):
    space = Space(mining.run(demo_rows[:300], tmp_path, model=model, **QUICK).snapshot.model("meaning"))
    texts = demo_rows["headline_text"][-50:].tolist()
    cosines = (space.embed_texts(texts, Settings.of()) * space.project(load_encoder(model).encode(texts))).sum(axis=1)
    assert cosines.mean() > 0.75
    assert load_encoder(model).is_english_only


def test_long_documents_are_grouped_by_all_of_their_text(model, demo_rows, tmp_path):
    opening = "Good evening, and thank you all for coming here tonight. " * 30
    by_theme = [rows["headline_text"].tolist() for _, rows in demo_rows.groupby("theme")][:2]
    texts = [opening + ". ".join(lines[start : start + 100]) for lines in by_theme for start in (0, 100, 200)]
    results = mining.run(pd.DataFrame({"text": texts}), tmp_path, model=model, clusters=2, **QUICK)
    assert results.table("documents")["cluster"].tolist() in ([0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0])


def test_corrections_are_ridge_regression():
    rows = random_array((200, 40), density=0.05, rng=0, dtype=np.float32).tocsr()
    errors = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32)
    expected = Ridge(alpha=1, fit_intercept=False).fit(rows.toarray(), errors).coef_.T
    assert _corrections(rows, errors) == pytest.approx(expected, abs=1e-3)


def test_results_by_words_alone_gain_meaning_only_at_a_refit_that_asks(model, demo_rows, tmp_path, monkeypatch):
    demo_rows[:200].to_csv(tmp_path / "day.csv", index=False)
    mining.run(tmp_path / "day.csv", tmp_path / "out", model="none", **QUICK)
    monkeypatch.delenv("HEADLINES_MODEL")
    assert (
        mining.update([], tmp_path / "out", refit=True, report=False).manifest["findings"]["meaning"]["model"] is None
    )
    asked = mining.update([], tmp_path / "out", refit=True, model=model, report=False)
    assert asked.manifest["findings"]["meaning"]["model"] == model
