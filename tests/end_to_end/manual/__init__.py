"""The examples, input files and checks that tests/end_to_end/test_manual.py runs."""

import pytest

pytest.register_assert_rewrite(f"{__name__}.assertions", f"{__name__}.checks")
