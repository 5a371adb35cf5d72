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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_blocks_of_a_page_run(page, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    assert blocks
    shutil.copytree(ROOT / "examples/battles", tmp_path / "examples/battles")
    (tmp_path / "page.py").write_text("\n".join(blocks), "utf-8")
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)


def test_the_installed_package_has_stubs_for_its_native_module():
    folder = Path(maniple.__file__).parent
    assert not folder.is_relative_to(ROOT) and (folder / "py.typed").exists()
    stubs = (folder / "_native.pyi").read_text("utf-8")
    declared = re.findall(r"^(?:def |class )?([A-Za-z]\w*)[:(]", stubs, re.MULTILINE)
    assert sorted(declared) == sorted(name for name in dir(_native) if name[0] != "_")
