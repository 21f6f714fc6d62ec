import os
import shutil
import uuid
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from tests import services

# Without this, botocore looks for credentials at a cloud metadata address.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
# The encoder adds seconds to a run. A test that wants it names it; see the `model` fixture.
os.environ["HEADLINES_MODEL"] = "none"

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=50, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_itemcollected(item):
    if "browser" in item.fixturenames:
        item.add_marker("system")


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", [])
    )
    if reasons:
        listed = "; ".join(f"{reason} ({count})" for reason, count in reasons.most_common())
        terminalreporter.write_line(f"Skipped, as {listed}.")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real corpora are not at ../shared/data")
    return folder


@pytest.fixture(scope="session")
def model():
    """The real encoder's name. The first test to use it fetches it from Hugging Face."""
    from mining.features.meaning import DEFAULT_MODEL
    from mining.features.meaning.model_files import ModelUnavailableError, find_model

    try:
        find_model(DEFAULT_MODEL)
    except ModelUnavailableError:
        pytest.skip("the encoder cannot be fetched from Hugging Face")
    return DEFAULT_MODEL


@pytest.fixture(scope="session")
def demo_rows():
    """3,000 made-up headlines of 5 themes, as a pandas dataframe."""
    from mining.demo import generate

    return generate(3_000, themes=5).to_pandas()


@pytest.fixture(scope="session")
def demo_csv(demo_rows, tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "headlines.csv"
    demo_rows.to_csv(path, index=False)
    return path


@pytest.fixture
def headlines(capsys):
    """Runs a command in this process, and returns its `status`, `out` and `err`."""
    from mining.cli import main

    def call(*arguments):
        status = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call


@pytest.fixture(scope="session")
def moto_server():
    with services.moto() as environment:
        yield environment


@pytest.fixture(scope="session")
def minio_server(tmp_path_factory):
    if not shutil.which("minio"):
        pytest.skip("minio is not on PATH")
    with services.minio(tmp_path_factory.mktemp("minio")) as environment:
        yield environment


@pytest.fixture(params=["moto", "minio"])
def bucket(request, monkeypatch):
    """The URL of a new bucket, with the environment set to reach it. For one server, parametrise it indirectly."""
    import s3fs

    for name, value in request.getfixturevalue(f"{request.param}_server").items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    name = f"test-{uuid.uuid4().hex[:12]}"
    s3fs.S3FileSystem().mkdir(name)
    yield f"s3://{name}"
    s3fs.S3FileSystem.clear_instance_cache()
