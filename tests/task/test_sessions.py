import mapfold
from mapfold.plan.nodes import PerTask, Session


def add_up(key, values):
    yield key, sum(values)


def counting_session():
    seen = []

    def mapper(_, word):
        seen.append(word)
        yield word, 1

    return Session([("opened", 1)], mapper, lambda: [("closed", 1), ("seen", len(seen))])


def test_each_task_has_its_own_state_and_runs_on_a_worker(capsys):
    with mapfold.settings(workers=2, native=True):
        result = mapfold.map_reduce(PerTask(counting_session), add_up)(["a", "b"] * 50)
    assert dict(result) == {"a": 50, "b": 50, "closed": 2, "opened": 2, "seen": 100}
    assert "as one task" not in result.explain()


def test_a_session_that_only_reads_its_state_is_compiled(tmp_path):
    def start():
        weights = {"a": 2, "b": 3}
        return Session(None, lambda _, word: [(word, weights[word])])

    reducer = PerTask(lambda: Session(None, add_up), observed=add_up)
    with mapfold.settings(workers=2, native=True):
        report = mapfold.map_reduce(PerTask(start), reducer, combiner=reducer)(["a", "b"] * 50).save(
            tmp_path / "out"
        )
    assert report.native_records == report.records == 100
    assert "".join(part.read_text() for part in sorted((tmp_path / "out").iterdir())) == "a\t100\nb\t150\n"


def test_no_input_starts_no_session():
    assert list(mapfold.map_reduce(PerTask(counting_session))([])) == []
