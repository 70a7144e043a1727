"""What the explorer's views share.

A view returns its template values, or yields them in parts. It does not catch an InputError: the page shows the error
under the form, with the values that were yielded before it. A DataFrame among the values can be downloaded under its
name, and `downloads.describe_table` says which word and group it holds.
"""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from assocnet.config.queries import QueryOptions
from assocnet.services.context import AnalysisContext
from assocnet.services.shown_queries import run_shown_query

type Arguments = dict[str, str]  # the non-blank arguments of the URL
type Values = dict[str, Any]
type View = Callable[[AnalysisContext, Arguments], Values | Iterator[Values]]

SIDES = ("first", "second")


def run_named_query(context: AnalysisContext, name: str, /, **parameters: object) -> pd.DataFrame:
    return run_shown_query(context, QueryOptions(query=name, parameters=parameters))
