"""The simulated studies, written as ordinary files with their settings."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from assocnet.core.errors import InputError, UnknownNameError
from assocnet.pipeline.guards import DEMO_FILE, is_demo
from assocnet.simulated import SETTINGS, simulate
from assocnet.simulated.survey import simulate_survey
from assocnet.web.ui.new_files import DATA_DIRECTORY, store_files
from assocnet.web.ui.opening.option_fields import FIELDS
from assocnet.web.ui.opening.settings import SettingsEditor
from assocnet.web.ui.study import Study


class Demo(NamedTuple):
    """A simulated study. A path among its `settings` is copied into the study."""

    title: str
    description: str
    simulate_answers: Callable[[], pd.DataFrame]
    settings: Mapping[str, Any]


DEMOS = {
    "survey": Demo(
        "Open the simulated survey",
        "300 people give five words for “city”. It has themes, and two groups to compare.",
        simulate_survey,
        {"wide": ["city=Q1_*"], "attribute": {"location": "location"}},
    ),
    "network": Demo(
        "Open the simulated network",
        "600 people answer 40 stimuli each. It has enough stimuli for neighbours, paths and communities.",
        simulate,
        SETTINGS,
    ),
}
_READING_NAMES = [name for name in FIELDS if name != "language"]


def is_simulated(inputs: Sequence[Path | str]) -> bool:
    """Return whether `inputs` is only a demo's file. A build recognises it by the same name."""
    return [Path(item).name for item in inputs] == [DEMO_FILE]


def open_demo(study: Study, editor: SettingsEditor, name: str) -> None:
    """Make the demo `name` the study. Raise InputError if the study has other answers."""
    if name not in DEMOS:
        raise UnknownNameError("demo", name, DEMOS)
    close_demo(editor)
    if editor.read_patterns("inputs") or has_own_graph(study):
        raise InputError("This study has data of your own, which a demo would replace. Open it in an empty directory.")
    demo = DEMOS[name]
    directory = DATA_DIRECTORY / f"simulated-{name}"
    content = demo.simulate_answers().to_csv(index=False, lineterminator="\n").encode()
    inputs = store_files(study, editor.edit, [(DEMO_FILE, content)], directory)
    if not is_simulated(inputs):
        raise InputError(f"{directory / DEMO_FILE} is not the demo's original file. Move it elsewhere.")
    values = {
        key: store_files(study, editor.edit, [(value.name, value.read_bytes())], directory)
        if isinstance(value, Path)
        else value
        for key, value in demo.settings.items()
    }
    editor.edit.set_settings(dict.fromkeys([*_READING_NAMES, "respondents", "recode"]) | values | {"inputs": inputs})


def close_demo(editor: SettingsEditor) -> None:
    """If the study is a demo, remove its file and its settings, so that no real answer is mixed with it."""
    if not editor.dataset and is_simulated(editor.read_patterns("inputs")):
        editor.edit.set_settings(dict.fromkeys(["inputs", *_READING_NAMES, *SETTINGS, "respondents", "recode"]))


def has_own_graph(study: Study) -> bool:
    """Return whether the study has a graph that is not a demo's."""
    try:
        build = study.get_manager().store.read_build()
    except InputError:
        return False
    return bool(build and not is_demo(build))
