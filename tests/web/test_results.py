import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mapfold.web import results


def stored(folder, content):
    path = folder / "result"
    path.write_bytes(content)
    return path, results.make_index(path)


def every_row(path, total, limit, search="", start=0):
    while start is not None:
        page = results.page(path, total, start, limit, search)
        assert len(page.rows) <= limit
        yield from ((row.number, row.text) for row in page.rows)
        start = page.next


@settings(max_examples=60)
@given(
    st.text("aB\n\n\r", max_size=80), st.integers(0, 9), st.integers(1, 5), st.sampled_from(["", "b", "Ab"])
)
def test_pages_agree_with_splitting_the_text(tmp_path_factory, text, start, limit, search):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(results, "BLOCK", 8)
        patch.setattr(results, "_BLOCKS_PER_SEARCH", 2)
        path, total = stored(tmp_path_factory.mktemp("result"), text.encode())
        lines = [line[:8] for line in text.removesuffix("\n").split("\n")] if text else []
        assert total == len(lines)
        wanted = [
            (at, line) for at, line in enumerate(lines) if at >= start and search.lower() in line.lower()
        ]
        assert list(every_row(path, total, limit, search, start)) == wanted


def test_a_huge_line_and_bytes_that_are_not_text_are_shown_as_far_as_they_can_be(tmp_path):
    path, total = stored(tmp_path, b"x" * 1_000_000 + b"\n\xff\tlast")
    first, second = results.page(path, total, 0, 10).rows
    assert (first.text, first.is_cut) == ("x" * results.LONGEST_ROW_SHOWN, True)
    assert (second.number, second.text, second.is_cut) == (1, "\ufffd\tlast", False)


def test_a_search_stops_after_so_much_and_says_where_to_go_on(tmp_path, monkeypatch):
    monkeypatch.setattr(results, "_BLOCKS_PER_SEARCH", 2)
    path, total = stored(tmp_path, b"hay\n" * 100_000 + b"Needle\n")
    page = results.page(path, total, 0, 10, "needle")
    assert page.rows == [] and 0 < page.next < total
    assert list(every_row(path, total, 10, "needle")) == [(100_000, "Needle")]
