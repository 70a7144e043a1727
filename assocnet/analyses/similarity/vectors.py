"""The vectors of an embedding."""

from pathlib import Path
from typing import Annotated

lazy import numpy as np
lazy import pandas as pd

from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.options import Alone, BuildSeed, MinGroup, OutputFile
from assocnet.analyses.registry import Task, register_analysis
from assocnet.analyses.result import Result
from assocnet.config.common import MIN_GROUP, AllowFewStimuli, EmbeddingMethod, Overwrite
from assocnet.config.options import FROM_BUILD, FromBuild, Option
from assocnet.core.files import write_atomically
lazy from assocnet.analyses.similarity.models import fit_selection
lazy from assocnet.analyses.sufficiency import check_sufficiency
lazy from assocnet.analytics.embeddings.default_model import select_core_words
lazy from assocnet.loaders.resources.word2vec import write_vectors

type Method = Annotated[EmbeddingMethod | FromBuild, Option("The embedding method.", build_setting="method")]


@register_analysis()
def get_vectors(
    context: AnalysisContext,
    method: Method = FROM_BUILD,
    alone: Alone = False,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
) -> Result:
    """Fit the selected respondents' embedding. The index has the words that can be neighbours, by frequency.

    Columns
    -------
    NUMBER: A dimension of the vectors

    Examples
    --------
    >>> net.vectors().index[0]
    'water'
    """
    check_sufficiency(context, "neighbours", allow_few_stimuli)
    counts = context.snapshot.counts
    codes = select_core_words(counts)
    codes = codes[np.argsort(-counts.frequency[codes], kind="stable")]
    vectors = fit_selection(context, method, codes, alone, seed)
    return Result(pd.DataFrame(vectors, counts.words[codes].rename("word"))[vectors.any(axis=1)])


@register_analysis(
    "vectors",
    Task.SIMILARITY,
    examples=[{"path": "women.txt", "where": "gender=female"}],
    title="Word vectors",
    needs=["neighbours"],
    main_options=["method"],
    file_formats=["txt", "bin"],
)
def export_vectors(
    context: AnalysisContext,
    path: OutputFile,
    method: Method = FROM_BUILD,
    alone: Alone = False,
    seed: BuildSeed = FROM_BUILD,
    force: Overwrite = False,
    min_group: MinGroup = MIN_GROUP,
    allow_few_stimuli: AllowFewStimuli = False,
) -> Result:
    """Write the vectors in word2vec's format, which is binary if the name ends in .bin.

    Columns
    -------
    file
    words, dimensions: The number of these in the file

    Examples
    --------
    >>> net.export_vectors("vectors.bin")["file"].item()
    'vectors.bin'
    """
    vectors = get_vectors.function(context, method, alone, seed, allow_few_stimuli).details

    def write_file() -> None:
        with write_atomically(Path(path), force) as temporary_path:
            write_vectors(temporary_path, vectors.index.tolist(), vectors.to_numpy())

    return Result(
        pd.DataFrame([{"file": str(path), "words": len(vectors), "dimensions": vectors.shape[1]}]), write=write_file
    )
