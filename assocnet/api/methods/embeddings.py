"""The methods of `Network` for embeddings and their evaluation."""

from collections.abc import Iterable

import pandas as pd

from assocnet.api.methods.base import NetworkBase, run_service
from assocnet.config.common import MIN_GROUP, EmbeddingMethod
from assocnet.config.documentation import uses_options
from assocnet.config.embeddings import (
    EvaluateOptions,
    ExportVectorsOptions,
    ImportTriplesOptions,
    ImportVectorsOptions,
    ModelOptions,
    NeighboursOptions,
    PredictOptions,
    VectorsOptions,
)
from assocnet.core.files import PathLike, Patterns
from assocnet.services.result import Result, to_dataframe
lazy from assocnet.output.exports import write_vector_export
lazy from assocnet.services import embeddings, evaluation, imported_models


class EmbeddingMethods(NetworkBase):
    @uses_options(NeighboursOptions)
    def neighbours(
        self,
        word: str,
        top: int | None = None,
        method: str | None = None,
        by: str | None = None,
        alone: bool = False,
        resamples: int | None = None,
        seed: int | None = None,
        min_group: int = MIN_GROUP,
        allow_few_stimuli: bool = False,
        permutations: int = NeighboursOptions.permutations,
        one_answer_each: bool | None = None,
    ) -> pd.DataFrame:
        """List a word's nearest neighbours in the selected respondents' embedding.

        What the build did not store is computed now.

        Returns
        -------
        pandas.DataFrame
            `word`, `rank`, `cosine`, and `stability`: the probability that the neighbour is again in a list as long as
            the stored ones, in a new study of the same size. `attrs["note"]` says if an earlier version stored another
            measure. With `by`: each group's words and stabilities, their mean `overlap`, that of random groups
            (`random_overlap`), the `p_value` of the test that the groups' own answers give the word the same position
            in the embedding, and the number of `respondents` in that test.

        Raises
        ------
        InputError
            If the selection has too few answers for a model, or the word has no vector in it.

        Examples
        --------
        >>> net.neighbours("doctor", top=2)["word"].tolist()
        ['hospital', 'fever']
        """
        return self._get_table(embeddings.find_neighbours, NeighboursOptions.from_arguments(locals()))

    @uses_options(VectorsOptions)
    def vectors(
        self,
        method: EmbeddingMethod | None = None,
        alone: bool = False,
        seed: int | None = None,
        allow_few_stimuli: bool = False,
    ) -> pd.DataFrame:
        """Fit the selected respondents' embedding.

        Returns
        -------
        pandas.DataFrame
            A row for each word that can be a neighbour, indexed by `word`, and a column for each dimension.

        Examples
        --------
        >>> net.vectors().index[0]
        'water'
        """
        return self._get_table(embeddings.get_vectors, VectorsOptions.from_arguments(locals()))

    @uses_options(ExportVectorsOptions)
    def export_vectors(
        self,
        path: PathLike,
        method: EmbeddingMethod | None = None,
        alone: bool = False,
        seed: int | None = None,
        force: bool = False,
        min_group: int = MIN_GROUP,
        allow_few_stimuli: bool = False,
    ) -> pd.DataFrame:
        """Write `vectors` in word2vec's text format, or in its binary format if the name ends in .bin.

        Returns
        -------
        pandas.DataFrame
            The `file`, and its numbers of `words` and `dimensions`.

        Examples
        --------
        >>> net.export_vectors("vectors.bin")["file"].item()
        'vectors.bin'
        """
        options = ExportVectorsOptions.from_arguments(locals())
        result = run_service(self, embeddings.get_vectors, options)
        return to_dataframe(Result(write_vector_export(result.value, options), result.attrs))

    @uses_options(ImportVectorsOptions)
    def import_vectors(
        self,
        path: PathLike,
        model: str,
        top: int = ImportVectorsOptions.top,
        all_words: bool = False,
        force: bool = False,
    ) -> pd.DataFrame:
        """Store each word's nearest neighbours in a vector file as a named model, which rebuilds keep.

        Returns
        -------
        pandas.DataFrame
            The `model`, and its numbers of `words` and `edges`.
        """
        return to_dataframe(
            imported_models.import_vectors(self._manager, ImportVectorsOptions.from_arguments(locals()))
        )

    @uses_options(ImportTriplesOptions)
    def import_triples(
        self, path: PathLike, model: str, top: int | None = None, all_words: bool = False, force: bool = False
    ) -> pd.DataFrame:
        """Store rows of word, word and similarity as a named model, which rebuilds keep.

        Returns
        -------
        pandas.DataFrame
            The `model`, and its numbers of `words` and `edges`.
        """
        return to_dataframe(
            imported_models.import_triples(self._manager, ImportTriplesOptions.from_arguments(locals()))
        )

    @uses_options(ModelOptions)
    def remove_model(self, model: str) -> pd.DataFrame:
        """Delete an imported model.

        Returns
        -------
        pandas.DataFrame
            The `model`, with 0 `words` and `edges`.
        """
        return to_dataframe(imported_models.remove_model(self._manager, ModelOptions.from_arguments(locals())))

    @uses_options(EvaluateOptions)
    def evaluate(
        self,
        benchmarks: Patterns,
        method: str | Iterable[str] = (),
        scores: Patterns = (),
        vectors: Patterns = (),
        alone: bool = False,
        resamples: int = EvaluateOptions.resamples,
        seed: int | None = None,
        allow_few_stimuli: bool = False,
    ) -> pd.DataFrame:
        """Score models on similarity benchmarks, using the pairs that all of them cover.

        Returns
        -------
        pandas.DataFrame
            `benchmark`, `method`, `metric`, `score` with its interval `low` to `high`, and the numbers of `pairs`,
            `covered` pairs and `scored` pairs. With several methods, each one's `gain` over the first.

        References
        ----------
        Panchenko et al. (2015). RUSSE: the first workshop on Russian semantic similarity.
        """
        return self._get_table(evaluation.evaluate_models, EvaluateOptions.from_arguments(locals()))

    @uses_options(PredictOptions)
    def predict(
        self, by: str | None = None, folds: int = PredictOptions.folds, seed: int | None = None
    ) -> pd.DataFrame:
        """Score held-out respondents' answers under the pooled model, their group's, and a personalised one.

        The groups are the values of `by`, or else the one selection.

        Returns
        -------
        pandas.DataFrame
            `benchmark`, `method`, `metric`, and `score` with its interval `low` to `high`.

        Examples
        --------
        >>> net.predict("gender", folds=2)["method"].unique().tolist()
        ['pooled', 'slice', 'personalised']
        """
        return self._get_table(evaluation.predict_respondents, PredictOptions.from_arguments(locals()))
