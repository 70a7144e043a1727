"""Each interface spells an error's options in its own syntax."""

import pickle

import pytest

import assocnet
from assocnet.core.errors import UnknownNameError
from assocnet.web.messages import format_message
from tests.helpers import get_address, get_error_message


def test_each_interface_spells_the_option(demo):
    with pytest.raises(assocnet.InputError) as error:
        demo.sibling_tree(min_count=99_999)
    assert "`min_count=`" in str(error.value)
    assert format_message(error.value.message, {"min_count": "Frequency"}).endswith("siblings. Lower “Frequency”.")
    assert format_message(error.value.message, {}).endswith("siblings.")
    assert " --min-count" in get_error_message("siblings", "--min-count", 99_999, "--db", get_address(demo))


def test_user_text_is_not_interpreted(demo):
    assert "'{min_count} --top'" in get_error_message("norms", "{min_count} --top", "--db", get_address(demo))


def test_errors_survive_pickling(demo):
    with pytest.raises(assocnet.InputError) as error:
        demo.hubs(top=0)
    for original in (error.value, UnknownNameError("word", "docter", demo.words()["word"])):
        restored = pickle.loads(pickle.dumps(original))
        assert (type(restored), str(restored)) == (type(original), str(original))
