"""Intermediate results of a thesaurus, stored beside the output file so that an interrupted run can resume."""

import json
import shutil
from pathlib import Path

import numpy as np

from assocnet.core.files import write_atomically
from assocnet.studies.thesaurus.pairs import PAIR_DTYPE

_OFFSET_DTYPE = np.dtype(np.int64)


class Checkpoint:
    """A directory with the words, their unit vectors, their thresholds and a file of pairs for each completed block.

    A block's file has the byte offsets of its tiles and of its end, and then the tiles.
    """

    def __init__(self, output_path: Path) -> None:
        self._directory = output_path.with_name(f".{output_path.name}.assocnet-parts")
        self._fingerprint_path = self._directory / "recipe.json"
        self._words_path = self._directory / "words.json"
        self._vectors_path = self._directory / "units.npy"
        self._thresholds_path = self._directory / "thresholds.npy"
        self.partial_output_path = self._directory / f"triples{output_path.suffix}"

    def has_fingerprint(self, fingerprint: str) -> bool:
        """Return whether the checkpoint was initialised from the same inputs and options."""
        return self._fingerprint_path.exists() and self._fingerprint_path.read_text() == fingerprint

    def initialise(self, words: list[str], unit_vectors: np.ndarray, fingerprint: str) -> None:
        """Replace any earlier checkpoint. The fingerprint is written last, and marks the other files as complete."""
        shutil.rmtree(self._directory, ignore_errors=True)
        self._directory.mkdir()
        np.save(self._vectors_path, unit_vectors)
        self._words_path.write_text(json.dumps(words))
        self._fingerprint_path.write_text(fingerprint)

    def load_vectors(self) -> tuple[list[str], np.ndarray]:
        """Return the words and their unit vectors."""
        # Not memory-mapped: Dask keeps references to the array, and Windows cannot delete a mapped file.
        return json.loads(self._words_path.read_text()), np.load(self._vectors_path)

    def load_thresholds(self) -> np.ndarray | None:
        """Return the thresholds, or None if they have not been saved."""
        return np.load(self._thresholds_path) if self._thresholds_path.exists() else None

    def save_thresholds(self, thresholds: np.ndarray) -> None:
        """Write the thresholds atomically."""
        with write_atomically(self._thresholds_path, force=True) as temporary_path:
            np.save(temporary_path, thresholds)

    def has_block(self, block_index: int) -> bool:
        """Return whether the block is complete."""
        return self._get_block_path(block_index).exists()

    def save_block(self, block_index: int, tiles: list[np.ndarray]) -> None:
        """Write atomically the block's pairs with itself and with each later block."""
        sizes = [(len(tiles) + 1) * _OFFSET_DTYPE.itemsize, *(tile.nbytes for tile in tiles)]
        with write_atomically(self._get_block_path(block_index), force=True) as path, path.open("wb") as file:
            file.writelines(array.data for array in [np.cumsum(sizes, dtype=_OFFSET_DTYPE), *tiles])

    def load_tile(self, row_block_index: int, column_block_index: int) -> np.ndarray:
        """Return the pairs of a complete block with itself or with a later block."""
        with self._get_block_path(row_block_index).open("rb") as file:
            file.seek((column_block_index - row_block_index) * _OFFSET_DTYPE.itemsize)
            start, end = np.frombuffer(file.read(2 * _OFFSET_DTYPE.itemsize), _OFFSET_DTYPE).tolist()
            file.seek(start)
            return np.frombuffer(file.read(end - start), PAIR_DTYPE)

    def delete_directory(self) -> None:
        """Remove the directory."""
        shutil.rmtree(self._directory)

    def _get_block_path(self, block_index: int) -> Path:
        return self._directory / f"{block_index}.pairs"
