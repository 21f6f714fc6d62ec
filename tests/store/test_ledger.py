import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from mining.store.compaction import compact
from mining.store.folder import Folder
from mining.store.ledger import Ledger


def keys_in(tables):
    return sorted(key for table in tables for key in table["key"].to_pylist())


def test_reads_equal_a_scan_across_row_groups_and_files(tmp_path):
    out, random = Folder.at(tmp_path), np.random.default_rng(0)
    files = {
        name: np.sort(random.integers(0, 2**64, size, np.uint64)) for name, size in [("base", 200_000), ("delta", 99)]
    }
    for name, keys in files.items():
        out.write_table(name, pa.table({"key": keys}))
    ledger, stored = (
        Ledger(out, {name: len(keys) for name, keys in files.items()}),
        np.concatenate(list(files.values())),
    )

    low, high = files["base"][60_000].item(), files["base"][140_000].item()
    assert keys_in(ledger.between(low, high)) == sorted(key for key in stored.tolist() if low <= key <= high)
    wanted = np.sort(np.concatenate([files["base"][[0, 65_535, 65_536, -1]], files["delta"][:3]]))
    assert keys_in(ledger.lookup(np.sort(np.concatenate([wanted, wanted + np.uint64(1)])))) == wanted.tolist()


@settings(max_examples=10)
@given(st.lists(st.integers(0, 60), min_size=10, max_size=40))
def test_compaction_keeps_rows_in_order_and_files_bounded(tmp_path_factory, sizes):
    out, parts, written = Folder.at(tmp_path_factory.mktemp("parts")), {}, 0
    for night, size in enumerate(sizes):
        out.write_table(f"{night}", pa.table({"n": pa.array(range(written, written + size), pa.int64())}))
        parts, written = compact(out, parts | {f"{night}": size}, f"{night}-merged", full_size=200), written + size
        assert len(parts) <= 8 * (1 + written // 100)
        assert max(parts.values()) <= 400
    assert [n for path in parts for n in out.read_table(path)["n"].to_pylist()] == list(range(written))
