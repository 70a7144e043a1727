"""Write a commented design into the settings file."""

import itertools
import logging
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from assocnet.config.collection import DEFAULT_COLLECTION_STORE, MAX_ANSWERS, Design
from assocnet.config.datasets import parse_datasets
from assocnet.config.options import as_list
from assocnet.config.settings_editing import edit_settings_file, set_settings, set_table, to_toml
from assocnet.config.settings_file import COLLECTION_KEY, TEMPLATE, to_relative_path
from assocnet.core.errors import InputError
from assocnet.core.files import is_matched_by_pattern, write_atomically
from assocnet.core.messages import OptionRef
from assocnet.studies.collection.design import create_design
from assocnet.studies.collection.design_validation import ALL_TEXTS

log = logging.getLogger(__name__)

_DATASET_NAME = "collection"
# The keys under each heading, with their examples. Each example is one line, so that removing one # is enough.
_SECTIONS: dict[str, dict[str, Any]] = {
    "The task": {
        "stimuli": ["sea", "doctor"],
        "stimuli_file": "stimuli.txt",
        "stimuli_per_person": Design.stimuli_per_person,
        "answers": Design.answers,
        "seconds": 60,
        "practice": ["umbrella", "whistle"],
        "rating": {
            "name": "valence",
            "text": "How pleasant is your answer?",
            "minimum": 1,
            "maximum": 5,
            "low_label": "unpleasant",
            "high_label": "pleasant",
        },
        "store": str(DEFAULT_COLLECTION_STORE),
    },
    "Before the task": {
        "consent": "",
        "instructions": "Type the first words that come to mind.",
        "question": [
            {"name": "gender", "text": "Your gender", "choices": ["female", "male", "other"], "required": True},
            {"name": "age", "text": "Your age", "kind": "number", "minimum": 18, "maximum": 110},
            {"name": "native_language", "text": "Your first language"},
        ],
    },
    "Quotas and targets": {
        "quota_attribute": "gender",
        "quotas": {"female": 100, "male": 100},
        "target_count": 100,
        "target_reliability": 0.8,
        "abandon_minutes": Design.abandon_minutes,
    },
    "Panels, such as Prolific and SONA": {
        "id_parameter": "PROLIFIC_PID",
        "completion_code": "YOURCODE",
        "redirect": "https://app.prolific.com/submissions/complete?cc=YOURCODE",
    },
    "Language": {"language": Design.language, "direction": "rtl", "texts": ALL_TEXTS},
}


def write_design(settings_path: Path, values: Mapping[str, Any], force: bool) -> Design:
    """Write the `[collect]` table, add its store to the inputs, and return the design. A value of None is omitted."""
    base_directory = settings_path.parent
    table = {name: value for name, value in values.items() if value is not None}
    if not table.keys() & {"stimuli", "stimuli_file"}:
        raise InputError(t"Name a file of stimuli, or list them with {OptionRef('stimulus')}.")
    if "stimuli_file" in table:
        table["stimuli_file"] = to_relative_path(table["stimuli_file"], base_directory)
    design = create_design(table, base_directory)

    def add_design(text: str) -> str:
        if (old_table := tomllib.loads(text).get(COLLECTION_KEY)) is not None and not force:
            raise InputError(
                t"{settings_path} already has a [{COLLECTION_KEY}] table. Edit it, or replace it and its consent text "
                t"with {OptionRef('force', True)}."
            )
        if isinstance(old_table, dict) and "store" in old_table:
            table["store"] = str(old_table["store"])  # it holds the answers so far
        text = _add_input(text, table.get("store", str(DEFAULT_COLLECTION_STORE)), base_directory)
        return set_table(text, COLLECTION_KEY, "".join(f"{line}\n" for line in _format_design(table)))

    if settings_path.exists():
        edit_settings_file(settings_path, add_design)
    else:
        text = add_design(TEMPLATE.read_text(encoding="utf-8"))
        with write_atomically(settings_path, force=False) as temporary_path:
            temporary_path.write_text(text, encoding="utf-8")
    if not design.consent.strip():
        log.info("Next, write your consent text in %s. Until then, only a preview can be served.", settings_path)
    return design.replace(store=base_directory / table["store"]) if "store" in table else design


def _add_input(text: str, store: str, base_directory: Path) -> str:
    """Add `store` to `inputs` or, since a build can't have both inputs and data sets, as a new data set."""
    settings = tomllib.loads(text)
    inputs = as_list(settings.get("inputs", []))
    datasets = parse_datasets(settings.get("dataset", {})) or {}
    patterns = itertools.chain(inputs, *(dataset["inputs"] for dataset in datasets.values()))
    if any(is_matched_by_pattern(base_directory / store, str(pattern), base_directory) for pattern in patterns):
        return text
    if not datasets:
        return set_settings(text, {"inputs": [*inputs, store]})
    names = itertools.chain([_DATASET_NAME], (f"{_DATASET_NAME}_{number}" for number in itertools.count(2)))
    name = next(name for name in names if name not in map(str.casefold, datasets))
    return set_settings(text, {"inputs": [store]}, dataset=name)


def _format_design(values: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines of the table. A key without a value is a commented example."""
    yield f"[{COLLECTION_KEY}]"
    yield "# The design for `assocnet collect`. Take away a # to use a line. docs/collecting.md explains each key."
    for heading, examples in _SECTIONS.items():
        yield from ("", f"# --- {heading} ---")
        for name, example in examples.items():
            yield f"# {Design.get_fields()[name].option.help}"
            if name in values:
                yield _format_assignment(name, values[name])
            elif name == "consent":
                yield from ('consent = """', '"""')
            elif name == "question":
                yield from ("question = [", *(f"    # {to_toml(item).as_string()}," for item in example), "]")
            elif name == "texts":
                yield from (f"# {_format_assignment(f'texts.{key}', text)}" for key, text in example.items())
            else:
                is_timed_limit = name == "answers" and "seconds" in values
                yield f"# {_format_assignment(name, MAX_ANSWERS if is_timed_limit else example)}"


def _format_assignment(name: str, value: Any) -> str:
    return f"{name} = {to_toml(value).as_string()}"
