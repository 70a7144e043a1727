"""Run the steps of `pairs.py` on an executor, and keep their results in a checkpoint."""

import logging
from collections.abc import Generator
from contextlib import closing

import numpy as np

from assocnet.analytics.numerics.nearest import TILE_SIZE, TopKBuffer, search_candidates
from assocnet.core.progress import track_progress
from assocnet.studies.thesaurus.checkpoint import Checkpoint
from assocnet.studies.thesaurus.executors import open_executor
from assocnet.studies.thesaurus.pairs import draw_sample, estimate_thresholds, find_pairs

log = logging.getLogger(__name__)

BLOCK_ROWS = 2 * TILE_SIZE  # BLAS packs each block for every product, and the checkpoint has a file for each

type BlockResult = tuple[int, tuple[np.ndarray, np.ndarray]]  # start row, (neighbour indices, cosines)


def search_blocks(
    unit_vectors: np.ndarray, top: int, checkpoint: Checkpoint, scheduler: str | None
) -> Generator[BlockResult]:
    """Yield the `top` neighbours of each block in order, while the executor multiplies the later blocks."""
    k = min(top, len(unit_vectors) - 1)
    with open_executor(scheduler) as executor:
        blocks = executor.share_arrays(_split_rows(unit_vectors))
        thresholds = checkpoint.load_thresholds()
        if thresholds is None:
            sample_blocks = executor.share_arrays(_split_rows(draw_sample(unit_vectors)))
            estimates = executor.run_tasks(estimate_thresholds, ((block, sample_blocks, k) for block in blocks))
            thresholds = np.concatenate(list(track_progress(estimates, "thresholds", len(blocks))))
            checkpoint.save_thresholds(thresholds)
        missing_indices = [index for index in range(len(blocks)) if not checkpoint.has_block(index)]
        if completed_count := len(blocks) - len(missing_indices):
            log.info("Resuming an earlier run: %s of %s blocks are complete.", completed_count, len(blocks))
        tasks = ((blocks[index:], thresholds[index * BLOCK_ROWS :]) for index in missing_indices)
        with closing(executor.run_tasks(find_pairs, tasks)) as results:
            for index in track_progress(range(len(blocks)), "thesaurus"):
                if index in missing_indices:
                    checkpoint.save_block(index, next(results))
                yield index * BLOCK_ROWS, _select_neighbours(unit_vectors, thresholds, k, checkpoint, index)


def _split_rows(vectors: np.ndarray) -> list[np.ndarray]:
    return [vectors[start : start + BLOCK_ROWS] for start in range(0, len(vectors), BLOCK_ROWS)]


def _select_neighbours(
    unit_vectors: np.ndarray, thresholds: np.ndarray, k: int, checkpoint: Checkpoint, block_index: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return a block's neighbour indices and cosines. It and all earlier blocks must be complete."""
    start = block_index * BLOCK_ROWS
    block_thresholds = thresholds[start : start + BLOCK_ROWS]
    buffer = TopKBuffer(start, len(block_thresholds), k, block_thresholds)
    for other_index, other_start in enumerate(range(0, len(unit_vectors), BLOCK_ROWS)):
        pairs = checkpoint.load_tile(*sorted([block_index, other_index]))
        own_field, other_field = ("row", "column") if block_index <= other_index else ("column", "row")
        buffer.add_pairs(pairs[own_field], pairs[other_field], other_start, pairs["cosine"])
    indices, cosines = buffer.get_top_k()
    if len(rows := buffer.find_incomplete_rows()):
        indices[rows], cosines[rows] = _search_all_words(unit_vectors, start + rows, k)
    return indices, cosines


def _search_all_words(unit_vectors: np.ndarray, rows: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `k` nearest other rows of `rows`, without thresholds. Equal vectors are searched once."""
    queries, query_indices = np.unique(unit_vectors[rows], axis=0, return_inverse=True)
    indices, cosines = (array[query_indices] for array in search_candidates(queries, unit_vectors, k + 1))
    is_other = indices != rows[:, None]
    is_other[is_other.all(axis=1), -1] = False
    return indices[is_other].reshape(-1, k), cosines[is_other].reshape(-1, k)
