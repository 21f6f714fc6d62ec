import pytest

from tests.services import NO_SPACY_MODEL


@pytest.fixture(scope="session")
def nlp():
    """spaCy's own pipeline, as an oracle. Like a run, it leaves out the parser."""
    pytest.importorskip("en_core_web_sm", reason=NO_SPACY_MODEL)
    return pytest.importorskip("spacy").load("en_core_web_sm", exclude=["parser"])


@pytest.fixture
def model_reads(monkeypatch):
    """Every text that the model is given, in this process."""
    from mining.features.tagging import passes, tagger

    texts = []

    def tag(model, words, wanted):
        texts.extend(tagger.joined(words).to_pylist())
        return tagger.tag(model, words, wanted)

    monkeypatch.setattr(passes, "tag", tag)
    return texts
