import tomllib
from pathlib import Path

import pytest

from tests.helpers import get_rows, simulate_lists
from tests.web.ui.driver import open_client


@pytest.mark.slow
def test_pages_keep_the_design_and_do_not_offer_its_commands(tmp_path):
    simulate_lists(30).to_csv("lists.csv", index=False)
    get_rows("init", "lists.csv")
    get_rows("collect", "init", "--stimulus", "sea")
    text = Path("assocnet.toml").read_text("utf-8")
    design_text = text[text.index("[collect]") :]
    with open_client(tmp_path) as client:
        assert client.submit_form("/open/remove", file="inputs:collection.sqlite").status_code == 200
        text = Path("assocnet.toml").read_text("utf-8")
        assert (tomllib.loads(text)["inputs"], text.endswith(design_text)) == (["lists.csv"], True)
        get_rows("build", "--only", "load")
        page = client.get("/analyse", follow_redirects=True).text
        assert "/analyse/norms" in page
        assert "/analyse/collect" not in page
