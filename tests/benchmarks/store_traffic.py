"""What the store sees of a job on workers that share no disk with the driver, as the partitions grow.

    python -m tests.benchmarks.store_traffic FILE ROWS_A_PARTITION...

The job goes from MinIO to MinIO through a proxy that counts requests and bytes. Needs Linux.
"""

import argparse
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

import s3fs

from tests import services
from tests.benchmarks.scale import through_minio
from tests.benchmarks.timing import CORE_JOB, HEADLINES, measure, print_header, print_row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("sizes", nargs="+")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        (folder / "driver").mkdir()
        traffic = through_minio(arguments.file, folder, stack)
        cluster = stack.enter_context(services.dask_cluster(folder, worker_prefix=services.hiding(folder / "driver")))
        print_header("Partitions", "Requests", "Read MB", "Written MB", "Input MB", "Results MB")
        for size in arguments.sizes:
            traffic.clear()
            command = ["run", "s3://scale/in", "--out", f"s3://scale/{size}", "--scheduler", cluster.address]
            environment = os.environ | {"TMPDIR": str(folder / "driver")}
            measure([*HEADLINES, *command, *CORE_JOB, "--partition-size", size], env=environment)
            seen = dict(traffic)
            stored = s3fs.S3FileSystem(skip_instance_cache=True).du(f"scale/{size}", total=False)
            sizes = (seen["bytes down"], seen["bytes up"], arguments.file.stat().st_size, sum(stored.values()))
            partitions = sum("/documents/" in path for path in stored)
            print_row(partitions, seen["requests"], *(f"{size / 1e6:.0f}" for size in sizes))


if __name__ == "__main__":
    main()
