"""`mapfold morel`, and scripts that use others."""

import pytest
from plain import ROOT, python, saved_text

from mapfold.languages.morel.library import catalog
from mapfold.morel import Interpreter


def morel(*arguments, **options):
    done = python("-m", "mapfold", "morel", *arguments, **options)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_an_error_points_into_the_script_and_the_rest_runs(tmp_path):
    (tmp_path / "a.sml").write_bytes(b"\xef\xbb\xbfval x = 1;\r\n\r\nx + y;\r\nx")
    place = "a.sml:3.5"
    printed = f"val x = 1 : int\n{place} Error: unbound variable or constructor: y\n  raised at: {place}\n"
    assert morel("a.sml", cwd=tmp_path) == (1, printed + "val it = 1 : int\n", "")


def test_statements_from_a_pipe_may_span_lines():
    typed = b'let val s = "a;";\nin s end; (* ; *) 2\n+ 3;\n'
    assert morel(stdin=typed) == (0, 'val it = "a;" : string\nval it = 5 : int\n', "")


def test_a_script_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "a.sml").write_text("1;", encoding="utf-16")
    status, printed, complaint = morel("a.sml", cwd=tmp_path)
    assert (status, printed) == (1, "") and "a.sml is not UTF-8" in complaint


def test_a_small_script_loads_none_of_the_engine():
    code = "import sys, mapfold.morel as m; m.Interpreter().run('from x in tl [1] yield x + 1')"
    code += "; print(*sys.modules)"
    loaded = python("-c", code).stdout.decode()
    assert "morel.library.lists" in loaded
    assert not any(name in loaded for name in ("library.dates", "translation.lowering", "llvmlite"))


def test_use_looks_beside_the_script(tmp_path):
    (tmp_path / "outer.sml").write_text('useSilently "inner.sml"; x + 1;')
    (tmp_path / "inner.sml").write_text("val x = 1;")
    session = Interpreter()
    assert session.run(f'use "{tmp_path}/outer.sml"; x;').splitlines()[1:] == [
        "[opening inner.sml]",
        *["val it = () : unit", "val it = 2 : int", "val it = () : unit", "val it = 1 : int"],
    ]
    assert "uncaught exception Error" in session.run('use "missing.sml"')


def test_a_script_that_uses_itself_stops(tmp_path):
    (tmp_path / "a.sml").write_text('use "a.sml";')
    assert "[use failed" in Interpreter().run(f'use "{tmp_path}/a.sml"')


@pytest.mark.parametrize("structure", sorted(set(catalog.SUBJECT_OF) - {"op", "Mapfold"}))
def test_every_member_has_a_type_and_a_value(structure):
    assert Interpreter().run(structure).startswith("val it =")


def test_names_in_a_script_are_never_python():
    printed = Interpreter().run(
        "val `__import__('os')` = 1; fun wrap single = single + `__import__('os')`; wrap 2"
    )
    assert printed.endswith("val it = 3 : int")


@pytest.mark.thorough
def test_the_example(tmp_path):
    (tmp_path / "README.md").write_text("The cat, the hat.\n")
    status, printed, _ = morel(ROOT / "examples" / "morel" / "word_count.morel", cwd=tmp_path)
    assert status == 0 and '[{count=2,word="the"},{count=1,word="cat"}' in printed
    assert sorted(saved_text(tmp_path / "counts").splitlines()) == ["1\tcat", "1\that", "2\tthe"]
