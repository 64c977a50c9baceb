import pytest

from mapfold.engines.driver import Driver
from mapfold.engines.storing import Storing
from mapfold.plan.nodes import Stored
from mapfold.storage.records import leading_pages


@pytest.fixture
def every_record_is_native(monkeypatch):
    """Fails if CPython takes a record or a group in any stage. A report counts only mappers' records."""
    # Reading stops early only in the calling process, which does not compile.
    monkeypatch.setattr(
        Storing,
        "keep_first",
        lambda self, node, count: Stored(leading_pages(self.keep(node).pages, count), node.keyed),
    )
    accept, missed, stages = Driver._accept, [], []

    def watching(self, stage, results):
        stages.append(stage)
        missed.extend(
            (str(stage.step), each.progress)
            for each in results
            if each.progress.native_records < each.progress.records
        )
        return accept(self, stage, results)

    monkeypatch.setattr(Driver, "_accept", watching)
    yield
    assert stages
    assert not missed
