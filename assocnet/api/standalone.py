"""Analyses that need no database."""

from collections.abc import Iterable, Sequence

lazy import numpy as np
lazy import pandas as pd

from assocnet.config.documentation import uses_options
from assocnet.config.embeddings import EvaluateFilesOptions
from assocnet.config.profiling import BleachOptions, ProfileTextsOptions, View
from assocnet.config.structure import CountsPowerLawOptions
from assocnet.config.thesaurus import ThesaurusOptions
from assocnet.core.files import PathLike, Patterns
from assocnet.services.result import Result, to_dataframe
lazy from assocnet.output.results.fit import Fit
lazy from assocnet.output.results.profile import Profile
lazy from assocnet.pipeline.inputs import Inputs, list_inputs, resolve_inputs
lazy from assocnet.services.evaluation import evaluate_files
lazy from assocnet.services.profiling import profile_texts
lazy from assocnet.services.structure import fit_counts
lazy from assocnet.studies.profiling.features import bleach_texts
lazy from assocnet.studies.thesaurus.build import build_thesaurus


@uses_options(CountsPowerLawOptions, values="A sequence of counts, or a file with one count on each line.")
def power_law(
    values: PathLike | Sequence[float] | np.ndarray,
    resamples: int = CountsPowerLawOptions.resamples,
    seed: int = CountsPowerLawOptions.seed,
) -> Fit:
    """Fit and test a discrete power law for any counts.

    Returns
    -------
    Fit

    Examples
    --------
    >>> counts = np.random.default_rng(0).zipf(2.5, 5000)
    >>> round(assocnet.power_law(counts, resamples=0).alpha, 1)
    2.5

    References
    ----------
    Clauset, Shalizi & Newman (2009). Power-law distributions in empirical data. SIAM Review 51, 661-703.
    """
    options = CountsPowerLawOptions.from_arguments(locals())
    return Fit(Result.from_options(fit_counts(values, options), options))


@uses_options(EvaluateFilesOptions)
def evaluate(
    benchmarks: Patterns,
    scores: Patterns = (),
    vectors: Patterns = (),
    language: str | None = None,
    resamples: int = EvaluateFilesOptions.resamples,
    seed: int = EvaluateFilesOptions.seed,
) -> pd.DataFrame:
    """Score files of scored pairs, or of word2vec vectors, on similarity benchmarks.

    Returns
    -------
    pandas.DataFrame
        The columns of `Network.evaluate`.
    """
    options = EvaluateFilesOptions.from_arguments(locals())
    return to_dataframe(Result.from_options(evaluate_files(options), options))


@uses_options(ProfileTextsOptions, texts="Files or a table, as for `build`, with a row for each text.")
def profile(
    texts: Inputs,
    author: str | None = None,
    label: str | None = None,
    text: str | None = None,
    language: str | None = None,
    views: Sequence[View] = ProfileTextsOptions.views,
    ngram: int = ProfileTextsOptions.ngram,
    shuffles: int = ProfileTextsOptions.shuffles,
    most: int = ProfileTextsOptions.most,
    seed: int = ProfileTextsOptions.seed,
) -> Profile:
    """Predict a label of authors from their words, and from the form of their words alone.

    Returns
    -------
    Profile

    References
    ----------
    van der Goot et al. (2018). Bleaching text: abstract features for cross-lingual gender prediction.
    """
    options = ProfileTextsOptions.from_arguments(locals())
    return Profile(profile_texts(resolve_inputs(list_inputs(texts)), options))


@uses_options(BleachOptions)
def bleach(texts: str | Iterable[str]) -> pd.DataFrame:
    """Show the six bleached views of each token. Frequencies are counted in these texts.

    Returns
    -------
    pandas.DataFrame
        The number of the `text`, the `token`, and a column for each view.

    Examples
    --------
    >>> assocnet.bleach("Doritos for lunch!")["shape"].tolist()
    ['ull', 'll', 'llx']
    """
    options = BleachOptions.from_arguments(locals())
    return to_dataframe(Result.from_options(bleach_texts(options.texts), options))


@uses_options(ThesaurusOptions)
def thesaurus(
    path: PathLike,
    corpus: Patterns = (),
    vectors: PathLike | None = None,
    top: int = ThesaurusOptions.top,
    lemmas: bool = False,
    language: str | None = None,
    scheduler: str | None = None,
    save_vectors: PathLike | None = None,
    force: bool = False,
    dimensions: int = ThesaurusOptions.dimensions,
    window: int = ThesaurusOptions.window,
    epochs: int = ThesaurusOptions.epochs,
    min_count: int = ThesaurusOptions.min_count,
    threads: int = ThesaurusOptions.threads,
    seed: int = ThesaurusOptions.seed,
) -> pd.DataFrame:
    """Write each word's exact nearest neighbours to a .csv or .parquet file of word1, word2 and similarity.

    Finished blocks are kept in a directory beside the file, so the same call resumes an interrupted one.

    Returns
    -------
    pandas.DataFrame
        The `file`, and its numbers of `words` and `triples`.

    References
    ----------
    Panchenko et al. (2017). Human and machine judgements for Russian semantic relatedness.
    """
    options = ThesaurusOptions.from_arguments(locals())
    return to_dataframe(Result.from_options(build_thesaurus(options), options))
