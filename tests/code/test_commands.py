import sys

import pytest

from tests.cli.program import Inline, beside
from tests.code.trees import SHOP


@pytest.mark.slow
def test_each_command_answers_about_an_ingested_tree(tmp_path):
    inline = Inline(beside(sys.executable), tmp_path)
    for path, text in SHOP.items():
        (file := inline.folder / "src" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    inline.json("ingest", str(inline.folder / "src"), "--repository", "shop")
    for command, expected in {
        "repositories": "shop (internal): 8 files",
        "find --kind class --path shop": "shop/store.py:8-10 class Cached",
        "show checkout": "web/app.py:4 main calls it",
        "blast-radius shop/store.py --depth 1": "1 shop/cart.py:2 checkout calls",
        "tests encode": "3 tests/test_cart.py:2 test_checkout calls checkout",
        "cycles": "web/app.py:2 -> web/views.py:1",
        "map --budget 300": "def checkout(order)",
        "architecture": "Entry points:\n  web/app.py",
    }.items():
        assert expected in inline.run("code", *command.split()).stdout
    assert inline.json("code", "tests", "encode")["total"] == 1
    assert inline.run("code", "find", "nothing").returncode == 3
    assert "Cached.save" in inline.run("code", "show", "save").stderr
    assert inline.json("code", "forget", "shop") == {"forgotten": "shop"}
    assert inline.json("code", "repositories")["repositories"] == []
