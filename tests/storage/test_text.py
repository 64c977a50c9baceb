from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain import lines_of

from mapfold.errors import BadInputError
from mapfold.storage import text
from mapfold.storage.text import SPARE_BYTES, BlockReader, Split, TextFile, line_number


@settings(max_examples=300)
@given(st.text("\r\na\ufeffé\x0c\u2028", max_size=30), st.integers(1, 12), st.integers(1, 12))
def test_splits_give_the_lines_that_open_gives(tmp_path, monkeypatch, content, split_size, block_size):
    monkeypatch.setattr(text, "BLOCK_SIZE", block_size)
    path = tmp_path / "input"
    file = TextFile("input", str(path), path.write_bytes(content.encode()))
    bounds = [*range(0, file.size, split_size), file.size]
    lines = []
    for block in BlockReader().read_all([Split(file, *span) for span in pairwise(bounds)]):
        assert len(block.buffer) >= block.end + SPARE_BYTES
        assert line_number(file, block.offset) == len(lines) + 1
        lines += block.values()
    assert lines == [line for _, line in lines_of(path)]


def test_a_file_that_shrank(tmp_path):
    path = tmp_path / "input"
    path.write_text("a\n")
    with pytest.raises(BadInputError, match="became shorter"):
        list(BlockReader().read(Split(TextFile("input", str(path), 9), 0, 9)))
