import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import ermcheck as ec

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def succeeds(folder, *arguments):
    process = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path):
    code = blocks(page, "python")
    (tmp_path / "page.py").write_text("\n".join(code), encoding="utf-8")
    succeeds(tmp_path, "page.py")
    (tmp_path / "my_claims.py").write_text(code[0], encoding="utf-8")
    for command in re.findall(r"^\$ (ermcheck .*)", "".join(blocks(page, "console")), re.MULTILINE):
        succeeds(tmp_path, "-m", *shlex.split(command))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_public_names_on_a_page_exist(page):
    text = page.read_text(encoding="utf-8")
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []
    assert [name for name in re.findall(r"\bec\.(\w+)", text) if not hasattr(ec, name)] == []


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.name)
def test_the_claims_of_an_example_hold(example):
    if "sklearn" in example.read_text(encoding="utf-8"):
        pytest.importorskip("sklearn")
    assert [str(result) for result in ec.run(str(example), jobs=1) if not result] == []
