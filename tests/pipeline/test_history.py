"""The description of the differences between two builds."""

import json

import pytest

from assocnet.config.build import FILES_KEY, LIBRARIES_KEY
from assocnet.pipeline.history import describe_changes


def create_record(inputs=(), withdrawn_keys=(), **settings):
    return {
        "inputs": json.dumps(inputs),
        "imported": "[]",
        "version": "1",
        "settings": json.dumps(settings),
        "withdrawals": json.dumps({"records": [{"keys": list(keys)} for keys in withdrawn_keys]}),
    }


def create_provenance(**checksums_by_setting):
    files = [{"setting": name, "file": "a.csv", "sha256": checksum} for name, checksum in checksums_by_setting.items()]
    return {FILES_KEY: files, LIBRARIES_KEY: {"numpy": "2.5"}}


@pytest.mark.parametrize(
    ("old_value", "new_value", "expected"),
    [
        (None, [], "the same inputs and settings"),
        ("R1", ["R1"], "the same inputs and settings"),
        (None, ["R1"], "settings: reaction"),
        ("R1", ["R1", "R2"], "settings: reaction"),
    ],
)
def test_scalar_setting_equals_a_list_of_one(old_value, new_value, expected):
    assert describe_changes(create_record(reaction=old_value), create_record(reaction=new_value)) == expected


@pytest.mark.parametrize(
    ("old_values", "new_values", "expected"),
    [
        (create_provenance(corrections="1"), create_provenance(corrections="1"), "the same inputs and settings"),
        (create_provenance(), create_provenance(corrections="1"), "added: a.csv (corrections)"),
        (
            create_provenance(corrections="1", ngrams="2"),
            create_provenance(corrections="2", ngrams="1"),
            "changed: a.csv (corrections), a.csv (ngrams)",
        ),
        ({}, create_provenance(corrections="1"), "not compared: a.csv (corrections), library versions"),
        ({}, create_provenance(), "the same inputs and settings; not compared: library versions"),
        ({}, {"look_alikes": True}, "the same inputs and settings"),
        ({}, {"look_alikes": False}, "settings: look_alikes"),
        ({"withdrawn_keys": ["ab"]}, {"withdrawn_keys": ["abc"]}, "the same inputs and settings"),
        ({"withdrawn_keys": ["ab"]}, {"withdrawn_keys": ["cd"]}, "withdrawals: 1 recorded, 1 revoked"),
    ],
)
def test_only_recorded_differences_are_reported(old_values, new_values, expected):
    assert describe_changes(create_record(**old_values), create_record(**new_values)) == expected


def test_dataframe_is_not_reported_as_unchanged():
    record = create_record([{"file": "DataFrame", "sha256": None}])
    assert describe_changes(record, record) == "not compared: DataFrame"
