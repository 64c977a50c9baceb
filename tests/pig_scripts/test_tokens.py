import pytest

import mapfold


@pytest.mark.parametrize(("delimiters", "tokens"), [(" ", ["bad", "a", None, "a"]), (" a", ["b", "d", None])])
def test_flattened_tokens_keep_a_null_line_and_drop_one_with_no_tokens(delimiters, tokens):
    lines = [{"line": line} for line in ("bad a", None, "  ", "a")]
    script = f"words = FOREACH lines GENERATE FLATTEN(TOKENIZE(line, '{delimiters}'));"
    assert [token for (token,) in mapfold.pig(script, lines=lines)] == tokens
