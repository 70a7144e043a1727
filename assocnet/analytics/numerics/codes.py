"""Operations on integer codes, which stand for the values of a column."""

import numpy as np
import pandas as pd
lazy from scipy import sparse

_HASH_MULTIPLIER = 0x5851F42D4C957F2D  # odd, so that a product that wraps around loses no bits


def combine_codes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return a consecutive code for each distinct combination of two non-negative codes, in order of appearance.

    >>> combine_codes(np.array([5, 5, 2, 5]), np.array([1, 0, 1, 1])).tolist()
    [0, 1, 2, 0]
    """
    keys = pack_codes(first, second)
    return _number_runs(keys) if _is_sorted(keys) else pd.factorize(keys)[0]


def rank_codes(codes: np.ndarray) -> np.ndarray:
    """Return a consecutive code for each distinct number, in ascending order.

    >>> rank_codes(np.array([5, 2, 5, 9])).tolist()
    [1, 0, 1, 2]
    """
    return _number_runs(codes) if _is_sorted(codes) else pd.factorize(codes, sort=True)[0]


def _is_sorted(values: np.ndarray) -> bool:
    return bool((values[1:] >= values[:-1]).all())


def _number_runs(values: np.ndarray) -> np.ndarray:
    """Return the index of each value's run of equal values. For sorted values, this replaces a hash table."""
    numbers = mark_run_starts(values).astype(np.intp)
    numbers[:1] = 0
    return np.cumsum(numbers, out=numbers)


def pack_codes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return an int64 key for each pair of non-negative codes. The keys sort by `first`, then by `second`."""
    return first.astype(np.int64) * (int(second.max(initial=0)) + 1) + second


def argsort_codes(codes: np.ndarray) -> np.ndarray:
    """Return the stable order of non-negative integers. Sorting them with their indices is faster than an argsort.

    >>> argsort_codes(np.array([5, 2, 5, 0])).tolist()
    [3, 1, 0, 2]
    """
    if _is_sorted(codes):
        return np.arange(len(codes))
    index_bits = len(codes).bit_length()
    if int(codes.max(initial=0)).bit_length() + index_bits > 63:
        return np.argsort(codes, kind="stable")
    keys = codes.astype(np.int64) << index_bits
    keys |= np.arange(len(codes))
    keys.sort()
    keys &= (1 << index_bits) - 1
    return keys


def argsort_rows(table: pd.DataFrame) -> np.ndarray:
    """Return the stable order of the rows by all columns, which must have no missing values.

    >>> argsort_rows(pd.DataFrame({"a": [2, -1, 2, 2], "b": [0.5, 0.7, 0.1, 0.5]})).tolist()
    [1, 2, 0, 3]
    """
    keys = np.zeros(len(table), np.int64)
    key_count = 1
    for _, column in table.items():
        values = column.to_numpy()
        is_code = values.dtype.kind == "i" and values.min(initial=0) >= 0 and values.max(initial=0) < 2**31
        codes = values if is_code else rank_codes(values)
        code_count = int(codes.max(initial=0)) + 1
        if key_count * code_count >= 2**63:
            keys, key_count = rank_codes(keys), len(keys)
        keys *= code_count
        keys += codes
        key_count *= code_count
    return argsort_codes(keys)


def split_rows(codes: np.ndarray, chunk_size: int) -> list[np.ndarray]:
    """Return chunks of about `chunk_size` row indices, in ascending order of `codes`. No code is in two chunks.

    >>> [rows.tolist() for rows in split_rows(np.array([7, 3, 7, 3, 3, 9]), 3)]
    [[1, 3, 4], [0, 2, 5]]
    """
    order = argsort_codes(codes)
    starts = np.flatnonzero(mark_run_starts(codes[order]))
    return np.split(order, starts[mark_run_starts(starts // chunk_size)][1:])


def mark_run_starts(values: np.ndarray) -> np.ndarray:
    """Return whether each value differs from the previous one. The first value does."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start


def count_distinct(groups: np.ndarray, codes: np.ndarray, group_count: int) -> np.ndarray:
    """Return the number of distinct non-negative `codes` in each group.

    >>> count_distinct(np.array([0, 0, 0, 2]), np.array([4, 7, 4, 4]), 4).tolist()
    [2, 0, 1, 0]
    """
    keys = np.sort(pack_codes(groups, codes))
    return np.bincount(keys[mark_run_starts(keys)] // (int(codes.max(initial=0)) + 1), minlength=group_count)


def mark_repeats(table: pd.DataFrame) -> np.ndarray:
    """Return `table.duplicated()` for integer columns. Only the rows whose hash recurs are compared."""
    hashes = np.zeros(len(table), np.int64)
    for _, column in table.items():
        hashes *= _HASH_MULTIPLIER
        hashes += column.to_numpy()
    sorted_hashes = np.sort(hashes)
    if not len(repeated_hashes := sorted_hashes[~mark_run_starts(sorted_hashes)]):
        return np.zeros(len(table), bool)
    is_repeat = pd.Series(hashes).isin(repeated_hashes).to_numpy(copy=True)
    is_repeat[is_repeat] = table[is_repeat].duplicated()
    return is_repeat


def map_codes(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the value of each consecutive code, which must be the same in all of the code's rows.

    >>> map_codes(np.array([1, 0, 1]), np.array([7, 8, 7])).tolist()
    [8, 7]
    """
    mapped = np.empty(codes.max(initial=-1) + 1, values.dtype)
    mapped[codes] = values
    return mapped


def sum_by_cell(
    rows: np.ndarray, columns: np.ndarray, column_count: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return `cross_tabulate` as a dense matrix, which needs no sorting.

    >>> sum_by_cell(np.array([1, 0, 1]), np.array([2, 0, 2]), 3).tolist()
    [[1, 0, 0], [0, 0, 2]]
    """
    cells = np.multiply(rows, column_count, dtype=np.intp)
    cells += columns
    sums = np.bincount(cells, weights, (rows.max(initial=-1) + 1) * column_count).reshape(-1, column_count)
    return sums if weights is None else sums.astype(weights.dtype, copy=False)


def cross_tabulate(
    rows: np.ndarray, columns: np.ndarray, column_count: int, weights: np.ndarray | None = None
) -> sparse.csr_array:
    """Sum `weights` (default 1) for each combination of codes."""
    values = np.ones(len(rows), np.int64) if weights is None else weights
    return sparse.csr_array((values, (rows, columns)), shape=(rows.max(initial=-1) + 1, column_count))
