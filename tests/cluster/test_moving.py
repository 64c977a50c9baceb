"""Cutting parcels, routing pieces and finding modules, with no cluster."""

import pickle
import random
import re
import sys

import pytest
from plain import ROOT, total, words

import mapfold
from mapfold.engines.cluster import parcels
from mapfold.engines.cluster.parcels import Keys, Manifest, Pairs, Request
from mapfold.engines.cluster.routing import routed, transfers
from mapfold.engines.cluster.surroundings import UsersModules
from mapfold.errors import MissingInputError, UsageError
from mapfold.storage.keys import encode_key
from mapfold.storage.merging import merge_groups
from mapfold.task.sinks import RecordSink, RunSink
from mapfold.task.sources import KeyRange

PAIRS = [(f"key{number * 7919 % 5000:04}", "x" * 40 + str(number)) for number in range(30_000)]


def pieces(sink, selections, folder, stamp=None):
    """The manifest of each selection, after its chunks have arrived out of order."""
    writer = sink.open()
    writer.write(PAIRS)
    items = writer.finish()
    parcel = [
        *parcels.chunked(7, parcels.file_bytes(items[0].path)),
        parcels.manifest_chunk(7, Manifest(items)),
    ]
    requests = [Request(0, tag, selection, stamp) for tag, selection in enumerate(selections)]
    chunks = [chunk for _, chunk in parcels.pieces_of(parcel, requests, str(folder))]
    random.Random(1).shuffle(chunks)
    return [manifest for _, manifest in sorted(parcels.unpacked(chunks, str(folder)).items())]


def test_pieces_of_runs_hold_their_keys_and_can_be_cut_again(tmp_path):
    bounds = [("", "key0100"), ("key0100", "key0100"), ("key0100", "key4990x"), ("key4990x", "z")]
    found = pieces(RunSink(str(tmp_path)), [Keys(*map(encode_key, each)) for each in bounds], tmp_path)
    for (low, high), piece in zip(bounds, found, strict=True):
        ranges = KeyRange(piece.items).divide(3) if piece.items else []
        groups = (group for part in ranges for group in merge_groups(part.slices()))
        expected = sorted((pair for pair in PAIRS if low <= pair[0] < high), key=lambda pair: pair[0])
        assert [(key, value) for key, values in groups for value in values] == expected


def test_pieces_of_pages_hold_exactly_their_pairs(tmp_path):
    bounds = [(0, 1), (1, 20_001), (29_999, 30_000), (0, 30_000)]
    found = pieces(RecordSink(str(tmp_path)), [Pairs(*each) for each in bounds], tmp_path)
    for (start, end), piece in zip(bounds, found, strict=True):
        assert [pair for page in piece.items for pair in page.load()] == PAIRS[start:end]


def test_a_parcel_with_another_stamp_gives_a_failure(tmp_path):
    [piece] = pieces(RecordSink(str(tmp_path)), [Pairs(0, 5)], tmp_path, stamp="earlier")
    assert not piece.items and "gave other pairs" in str(pickle.loads(piece.failure).rebuild())


@pytest.mark.parametrize(
    "senders, count, fan", [(1, 50, 2), (9, 1, 2), (23, 37, 3), (64, 64, 32), (300, 300, 8)]
)
def test_each_range_gets_each_senders_share_once_and_in_order(senders, count, fan):
    """A parcel is modelled as the (range, sender) pairs that it holds."""
    moved = []

    def gathered(wants):
        moved.append(len(wants))
        return [pair for parcel, _, (low, high) in wants for pair in parcel if low <= pair[0] < high]

    originals = [([(key, sender) for key in range(count)], None) for sender in range(senders)]
    ranges = [Keys(key, key + 1) for key in range(count)]
    final = routed(originals, ranges, fan, lambda relays: list(map(gathered, relays)))
    for key, wants in enumerate(final):
        assert gathered(wants) == [(key, sender) for sender in range(senders)]
    rounds, estimate = transfers(senders, count, fan)
    assert sum(moved) <= estimate <= (rounds + 1) * fan * 2 * max(senders, count)


def test_the_manuals_sizing_table_is_what_routing_gives():
    rows = re.findall(
        r"\| [\d,]+ \| \d+ [GT]B \| ([\d,]+) \| (\d) \| ([\d,]+) \|", (ROOT / "docs/cluster.md").read_text()
    )
    assert len(rows) == 5
    for tasks, rounds, moved in ([int(cell.replace(",", "")) for cell in row] for row in rows):
        assert transfers(tasks, tasks, 32) == (rounds, pytest.approx(moved, rel=0.05))


def test_loose_modules_travel_with_what_they_import(tmp_path, monkeypatch):
    sources = {
        "first_helper.py": "def f():\n    import json, helper_package.inner as inner",
        "helper_package/__init__.py": "",
        "helper_package/inner.py": "from last_helper import x",
        "last_helper.py": "x = 1",
        "unmentioned.py": "",
    }
    (tmp_path / "helper_package").mkdir()
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    modules = UsersModules()
    modules.add(["first_helper", "pytest", "json"])
    own = {name for name, module in modules.found.items() if module.path.startswith(str(tmp_path))}
    assert own == {"first_helper", "helper_package", "helper_package.inner", "last_helper"}
    assert not {"pytest", "json", "mapfold"} & modules.found.keys() and "first_helper" not in sys.modules


@pytest.mark.parametrize("engine", ["dask", "localhost:8786", "http://scheduler", 4, object()])
def test_an_unknown_engine_is_refused_at_once(engine):
    with pytest.raises(UsageError, match="engine must be"):
        mapfold.settings(engine=engine)


def test_files_to_ship_must_exist_and_differ_in_name(tmp_path):
    with pytest.raises(MissingInputError, match="absent"):
        mapfold.settings(ship=[tmp_path / "absent"])
    for name in "ab":
        (tmp_path / name / "same").mkdir(parents=True)
    with pytest.raises(UsageError, match="cannot both be 'same'"):
        mapfold.settings(ship=[tmp_path / "a/same", tmp_path / "b/same"])


def test_explain_names_the_cluster_without_connecting():
    with mapfold.settings(engine="tcp://127.0.0.1:0"):
        assert mapfold.map_reduce(words, total)(["a b"]).explain().count("runs: on the Dask cluster") == 2
