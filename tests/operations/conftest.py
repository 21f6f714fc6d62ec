import json

import pytest

import mining
from mining.store.folder import Folder
from tests.tables import assert_same_results


class Job:
    """A small job of two files and several partitions, with its results on threads to compare others with."""

    def __init__(self, folder, rows):
        self.settings = {"clusters": 5, "partition_size": 500, "report": False}
        self.flags = ["--clusters", 5, "--partition-size", 500]
        self.first, self.second = self.inputs = [folder / "first.csv", folder / "second.csv"]
        rows[:1_000].to_csv(self.first, index=False)
        rows[1_000:1_600].to_csv(self.second, index=False)
        self.results = mining.run(self.inputs, folder / "results", **self.settings)

    def run(self, out, inputs=None, **settings):
        return mining.run(inputs or self.inputs, out, **self.settings | settings)

    def upload(self, bucket):
        for path in self.inputs:
            Folder.at(bucket).write_bytes(f"in/{path.name}", path.read_bytes())
        return f"{bucket}/in"

    def write(self, path, inputs, out, **cluster):
        def lines(table):
            return [f"{key} = {json.dumps(value)}" for key, value in table.items()]

        path.write_text(
            "\n".join([*lines({"inputs": inputs, "out": out} | self.settings), "[cluster]", *lines(cluster)])
        )
        return path

    def assert_gave(self, out):
        assert_same_results(mining.open(out), self.results, ignoring=["source"])
        assert not self.litter(out)

    @staticmethod
    def litter(out):
        return [name for name in Folder.at(out).names() if "scratch-" in name or name.startswith("runs/active")]


@pytest.fixture(scope="session")
def job(tmp_path_factory, demo_rows):
    return Job(tmp_path_factory.mktemp("job"), demo_rows)


@pytest.fixture(params=["disk", "minio"])
def place(request, tmp_path, monkeypatch):
    """An empty folder, and then an empty prefix on MinIO."""
    if request.param == "disk":
        return Folder.at(tmp_path / "a [b]*")
    import s3fs

    for name, value in request.getfixturevalue("minio_server").items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem(skip_instance_cache=True).makedirs("places", exist_ok=True)
    return Folder.at(f"s3://places/{tmp_path.name}")
