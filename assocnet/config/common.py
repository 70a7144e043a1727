"""The options and the choices that several layers share."""

import os
from pathlib import Path
from typing import Annotated, Literal, get_args

from assocnet.config.options import Option
from assocnet.core.files import PathLike, Patterns, expand_patterns, expand_single_pattern

MIN_GROUP = 5
DEFAULT_MIN_LIST_COUNT = 2  # of the people who gave a word of a network from lists
DEFAULT_DATABASE = "assocnet.db"
DEFAULT_SETTINGS_FILE = Path("assocnet.toml")

DEFAULT_CLOZE_STORE = Path("cloze.sqlite")
DEFAULT_PORT = 8642
DEFAULT_NGRAM_LENGTH = 5  # of bleached views
SEED_OPTION = Option("Seed of every random draw.", minimum=0, maximum=2**63 - 1)

type EmbeddingMethod = Literal["default", "ppmi-svd", "katz"]
type Estimator = Literal["proximity", "tmfg", "community", "pathfinder", "random-walk"]
DEFAULT_ESTIMATOR: Estimator = "proximity"
type Linkage = Literal["average", "pooled"]
type PairWeight = Literal["count", "jaccard", "cosine", "phi", "log-likelihood"]
DEFAULT_PAIR_WEIGHT: PairWeight = "log-likelihood"
type SiblingMeasure = Literal["published", "smoothed"]

type GraphName = Literal["all", "normed", "scc"]
type ClozeModel = Literal["unigram", "bigram", "word2vec"]
type View = Literal["frequency", "length", "punct-c", "punct-a", "shape", "vowels"]
VIEWS: tuple[View, ...] = get_args(View.__value__)

type Seed = Annotated[int, SEED_OPTION]
type AllowFewStimuli = Annotated[
    bool, Option("Analyse the network even if it has too few stimuli for a meaningful result.")
]
type Overwrite = Annotated[bool, Option("Replace the file if it exists.", is_page_option=False)]
type Encoding = Annotated[str | None, Option("Text encoding, such as cp1251.", default_text="detected", metavar="NAME")]
type Database = Annotated[
    PathLike | None,
    Option(
        "A file, or bolt://HOST:PORT.",
        parse=os.fspath,
        value_type=str,
        default_text=f"$ASSOCNET_DB, the settings file's db, or {DEFAULT_DATABASE}",
        metavar="PATH|URL",
        is_page_option=False,
    ),
]
type ClozeFile = Annotated[PathLike, Option("The study's SQLite file.", is_page_option=False)]
type CorpusFiles = Annotated[
    Patterns,
    Option("Text files with an utterance or a paragraph on each line.", parse=expand_patterns, command_name="corpus"),
]
type SettingsFile = Annotated[
    PathLike | None,
    Option("The settings file.", parse=expand_single_pattern, default_text=f"./{DEFAULT_SETTINGS_FILE}"),
]


type Port = Annotated[int, Option("Port on 127.0.0.1; 0 selects a free one.", minimum=0, maximum=65535)]
