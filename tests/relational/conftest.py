import pytest

from mapfold.engines.driver import Driver


@pytest.fixture
def every_record_is_native(monkeypatch):
    """Fails if CPython takes a record or a group in any stage. A report counts only mappers' records."""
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
