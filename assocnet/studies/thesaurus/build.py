"""Build a distributional thesaurus by the method of Panchenko et al. (2017): vectors, then exact neighbours."""

import json
from contextlib import AbstractContextManager, closing
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from assocnet.analytics.numerics.nearest import normalise_rows
from assocnet.config.options import Arguments
from assocnet.core.errors import AssocnetError, InputError, InsufficientDataError
from assocnet.core.files import check_output_path, write_atomically
from assocnet.core.messages import OptionRef
from assocnet.loaders.resources.lemmas import create_lemmatiser
from assocnet.loaders.resources.word2vec import read_vectors, write_vectors
from assocnet.studies.thesaurus import search
from assocnet.studies.thesaurus.checkpoint import Checkpoint
from assocnet.studies.thesaurus.training import SkipGramOptions, train_skip_gram
from assocnet.studies.thesaurus.triples import write_triples


def build_thesaurus(options: Arguments) -> pd.DataFrame:
    """Write each word's nearest neighbours. After an interruption, a call with the same options resumes."""
    _check_options(options)
    lemmatise = create_lemmatiser(options.language) if options.lemmas else None
    fingerprint = _compute_fingerprint(options)
    checkpoint = Checkpoint(options.path)
    with _acquire_lock(options.path):
        if checkpoint.has_fingerprint(fingerprint):
            words, unit_vectors = checkpoint.load_vectors()
        else:
            words, unit_vectors = _create_unit_vectors(options)
            checkpoint.initialise(words, unit_vectors, fingerprint)
        results = search.search_blocks(unit_vectors, options.top, checkpoint, options.scheduler)
        # Both outputs appear only at the end, because an existing output would make a resumed run fail.
        with write_atomically(options.path, options.force) as triples_path, closing(results):
            # A killed run leaves its partial output in the checkpoint, where the next run overwrites it.
            triple_count = write_triples(checkpoint.partial_output_path, words, results, lemmatise)
            checkpoint.partial_output_path.replace(triples_path)
            if options.save_vectors:
                with write_atomically(options.save_vectors, options.force) as vectors_path:
                    write_vectors(vectors_path, words, unit_vectors)
        checkpoint.delete_directory()
    return pd.DataFrame([{"file": str(options.path), "words": len(words), "triples": triple_count}])


def _check_options(options: Arguments) -> None:
    if bool(options.corpus) == bool(options.vectors):
        raise InputError(t"Give exactly one of {OptionRef('corpus')} and {OptionRef('vectors')}.")
    if options.path.suffix not in (".csv", ".parquet"):
        raise InputError(f"The output file must end in .csv or .parquet, not {options.path.name!r}.")
    check_output_path(options.path, options.force)
    if options.save_vectors:
        check_output_path(options.save_vectors, options.force)
        if options.save_vectors.resolve() == options.path.resolve():
            raise InputError(t"{OptionRef('save_vectors')} must differ from the output file {options.path}.")


def _compute_fingerprint(options: Arguments) -> str:
    """Serialise the input files' metadata and every option on which a checkpoint depends."""
    file_metadata = []
    for path in [options.vectors] if options.vectors else options.corpus:
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check the name and the directory.")
        file_metadata.append([str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns])
    training_options = _get_training_options(options)._asdict()
    return json.dumps([file_metadata, training_options, options.language, options.top, search.BLOCK_ROWS])


def _get_training_options(options: Arguments) -> SkipGramOptions:
    return SkipGramOptions(*(getattr(options, name) for name in SkipGramOptions._fields))


def _acquire_lock(output_path: Path) -> AbstractContextManager[object]:
    try:
        return FileLock(output_path.with_name(f".{output_path.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise AssocnetError(f"Another process is writing {output_path}. Wait for it to finish.") from None


def _create_unit_vectors(options: Arguments) -> tuple[list[str], np.ndarray]:
    if options.vectors:
        words, vectors = read_vectors(options.vectors)
    else:
        words, vectors = train_skip_gram(options.corpus, options.language, _get_training_options(options))
    if len(words) < 2:
        raise InsufficientDataError(f"A thesaurus needs at least two words, but the input has {len(words)}.")
    return words, normalise_rows(vectors, out=vectors)
