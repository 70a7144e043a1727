"""The value that a service returns, with a record of how it was computed."""

import logging
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

lazy import pandas as pd

from assocnet.config.options import Options
from assocnet.core.messages import Message

log = logging.getLogger(__name__)


class Result[T](NamedTuple):
    """`attrs` holds JSON types only, because pandas writes a DataFrame's `attrs` into Parquet files."""

    value: T
    attrs: dict[str, Any]
    withheld_note: str = ""
    # Takes `min_group` and whether the file shows groups. It is None if the result is the same in every file.
    recompute_for_file: Callable[[int, bool], Result[T]] | None = None
    remarks: tuple[str, ...] = ()  # the sentences of the note on how to read the values

    @staticmethod
    def from_options[V](value: V, options: Options, **attrs: Any) -> Result[V]:
        """Return a result whose `attrs` has the `parameters` and any further items."""
        return Result(value, {"parameters": options.to_dict(), **attrs})

    @staticmethod
    def from_remarks[V](value: V, options: Options, remarks: Sequence[Message]) -> Result[V]:
        """Log `remarks`, and return a result that has them as its `note`. This is for services without a context."""
        for remark in remarks:
            log.warning(remark)
        return Result.from_options(value, options, note=" ".join(map(str, remarks)))


def to_dataframe(result: Result[pd.DataFrame]) -> pd.DataFrame:
    """Return a table with the result's `attrs`. Editing it does not change a cached result."""
    table = result.value.copy(deep=False)  # copy-on-write
    table.attrs = result.attrs
    return table
