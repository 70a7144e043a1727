"""The distributional thesaurus."""

from typing import Annotated

from assocnet.analyses import Context, Result, Task, register_analysis
from assocnet.analyses.options import Language, OutputFile
from assocnet.config.common import Overwrite, Seed
from assocnet.config.options import Option
from assocnet.core import limits
from assocnet.core.files import PathLike, Patterns, expand_patterns, expand_single_pattern
lazy from assocnet.studies.thesaurus.build import build_thesaurus


@register_analysis(
    "thesaurus",
    Task.SIMILARITY,
    examples=[{"path": "triples.parquet", "corpus": "books.txt", "lemmas": True, "language": "ru"}],
    source=None,
    title="Thesaurus from texts",
    needs=["own_file"],
    main_options=["corpus", "vectors"],
    file_formats=["csv", "parquet"],
)
def write_thesaurus(
    context: Context,
    path: OutputFile,
    corpus: Annotated[Patterns, Option("Train skip-gram vectors on these texts.", parse=expand_patterns)] = (),
    vectors: Annotated[
        PathLike | None, Option("Use these word2vec vectors instead of training.", parse=expand_single_pattern)
    ] = None,
    top: Annotated[int, Option("Neighbours of each word.", minimum=1, maximum=limits.NEIGHBOURS)] = 250,
    lemmas: Annotated[bool, Option("Lemmatise the neighbours.")] = False,
    language: Language = None,
    scheduler: Annotated[
        str | None, Option("Compute on the Dask cluster at this address.", metavar="ADDRESS", is_page_option=False)
    ] = None,
    save_vectors: Annotated[
        PathLike | None, Option("Also write the vectors, scaled to unit length, to this file.", is_page_option=False)
    ] = None,
    force: Overwrite = False,
    dimensions: Annotated[int, Option("Dimensions of the trained vectors.", minimum=1)] = 500,
    window: Annotated[int, Option("Context words on each side.", minimum=1)] = 10,
    epochs: Annotated[int, Option("Passes over the corpus.", minimum=1)] = 3,
    min_count: Annotated[int, Option("Omit rarer words from training.", minimum=1)] = 5,
    threads: Annotated[int, Option("Training threads. With more than one, results are not repeatable.", minimum=1)] = 1,
    seed: Seed = 0,
) -> Result:
    """Write each word's exact nearest neighbours to a .csv or .parquet file of word1, word2 and similarity.

    Finished blocks are kept in a directory beside the file, so the same call resumes an interrupted one.

    Columns
    -------
    file
    words, triples: The number of these in the file

    Notes
    -----
    The method and its defaults are those of the Russian Distributional Thesaurus (Panchenko et al. 2017).
    """
    return Result(build_thesaurus(context.options))
