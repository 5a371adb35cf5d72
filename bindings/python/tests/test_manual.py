"""The installed package runs the manual's Python blocks, and its stubs match it."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT

import maniple
from maniple import _native

PAGES = [*sorted(ROOT.glob("docs/hosts/python*.md")), ROOT / "docs/hosts/clusters.md"]


def run(program, folder):
    shutil.copytree(ROOT / "examples/battles", folder / "examples/battles")
    (folder / "page.py").write_text(program, "utf-8")
    subprocess.run([sys.executable, "page.py"], cwd=folder, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_of_a_page_run(page, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert blocks
    run("\n".join(blocks), tmp_path)


@pytest.mark.parametrize("page", ["python", "clusters"])
def test_the_blocks_of_the_first_releases_manual_run_unchanged(page, tmp_path):
    run((Path(__file__).parent / "first_release" / f"{page}.txt").read_text("utf-8"), tmp_path)


def test_the_installed_package_has_stubs_for_its_native_module():
    folder = Path(maniple.__file__).parent
    assert not folder.is_relative_to(ROOT) and (folder / "py.typed").exists()
    stubs = (folder / "_native.pyi").read_text("utf-8")
    declared = re.findall(r"^(?:def |class )?([A-Za-z]\w*)[:(]", stubs, re.MULTILINE)
    assert sorted(declared) == sorted(name for name in dir(_native) if name[0] != "_")
