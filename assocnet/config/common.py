"""Options that several analyses share."""

import os
from pathlib import Path
from typing import Annotated, Literal

from assocnet.config.options import Option, Options
from assocnet.core.files import expand_single_pattern

MIN_GROUP = 5
DEFAULT_DATABASE = "assocnet.db"
DEFAULT_SETTINGS_FILE = Path("assocnet.toml")

SEED_OPTION = Option("Seed of every random draw.", minimum=0, maximum=2**63 - 1)

type EmbeddingMethod = Literal["default", "ppmi-svd", "katz"]
type Linkage = Literal["average", "pooled"]
type SiblingMeasure = Literal["published", "smoothed"]

type Seed = Annotated[int, SEED_OPTION]
type BuildSeed = Annotated[int, SEED_OPTION._replace(build_setting="seed")]
type MinGroup = Annotated[
    int, Option("Withhold a group's answers to a stimulus if fewer of its respondents answered it.", minimum=0)
]
type Top = Annotated[int | None, Option("Maximum number of rows.", minimum=1)]
type CommandLimitedTop = Annotated[int | None, Option("Maximum number of rows.", minimum=1, command_default=20)]
type AllowFewStimuli = Annotated[
    bool, Option("Analyse the network even if it has too few stimuli for a meaningful result.")
]
type Overwrite = Annotated[bool, Option("Replace the file if it exists.")]
type OutputFile = Annotated[Path, Option("The file to write.", is_output=True, is_positional=True)]
type Language = Annotated[
    str | None, Option("ISO 639-1 code of the language. With ru, ё is read as е.", metavar="CODE")
]
type Encoding = Annotated[str | None, Option("Text encoding, such as cp1251.", default_text="detected", metavar="NAME")]
type Database = Annotated[
    str | None,
    Option(
        "A file, or bolt://HOST:PORT.",
        parse=os.fspath,
        default_text=f"$ASSOCNET_DB, the settings file's db, or {DEFAULT_DATABASE}",
        metavar="PATH|URL",
    ),
]
type SettingsFile = Annotated[
    Path | None,
    Option("The settings file.", parse=expand_single_pattern, default_text=f"./{DEFAULT_SETTINGS_FILE}"),
]


class DatabaseOptions(Options):
    db: Database = None


class GroupOptions(Options):
    by: Annotated[str | None, Option("Give rows for each value of this attribute.", metavar="ATTRIBUTE")] = None
    min_group: MinGroup = MIN_GROUP


class PlotOptions(Options):
    path: Annotated[
        Path | None, Option("Save the figure as this .png, .svg or .pdf file.", is_output=True, command_name="plot")
    ] = None


class SelectionPlotOptions(PlotOptions):
    """The options of a plot whose analysis has no `min_group` of its own."""

    min_group: Annotated[
        int,
        Option(
            "A saved figure omits a stimulus if fewer of the selected, or of the other, respondents answered it.",
            minimum=0,
        ),
    ] = MIN_GROUP


class ServeOptions(Options):
    port: Annotated[int, Option("Port on 127.0.0.1; 0 selects a free one.", minimum=0, maximum=65535)] = 8642
