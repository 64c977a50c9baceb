import re
import shlex
import shutil

import pytest
from plain import ROOT, python

README = (ROOT / "README.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r"(?m)^\| \[(.+?)\].*\| `((?:mapfold|python) .+)` \|$", README)
COMPILERS = {"WebMapReduce": "g++", "Go": "go"}


@pytest.mark.thorough
@pytest.mark.parametrize(("language", "command"), COMMANDS, ids=[language for language, _ in COMMANDS])
def test_each_word_count_runs_as_printed(language, command, tmp_path):
    if language in COMPILERS and not shutil.which(COMPILERS[language]):
        pytest.skip(f"{COMPILERS[language]} is not installed")
    (tmp_path / "README.md").write_text("to be or not to be\n")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    program, *arguments = shlex.split(command)
    done = python(*["-m", "mapfold"] * (program == "mapfold"), *arguments, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    output = done.stdout + b"".join(part.read_bytes() for part in tmp_path.glob("counts/[!._]*"))
    assert re.search(rb'\bbe"?\W{1,3}2\b|\b2\W{1,2}(word=")?be\b', output), output


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "code", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
