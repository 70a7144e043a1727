"""The call of a query, which sees every answer unless its result goes into a file."""

from typing import override

from assocnet.analyses.calls.call import Call
from assocnet.analyses.context import AnalysisContext
from assocnet.analyses.result import Result
from assocnet.analyses.sources import GraphSource, Source
from assocnet.config.common import MIN_GROUP
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
lazy from assocnet.analyses.screens.shown_queries import filter_shown_rows
lazy from assocnet.queries.catalogue import find_query, is_query_name

_NO_CONTROL = OptionRef("min_group", 0)


class QueryCall(Call):
    """In a file, a named query omits the rows of withheld cells, as the explorer's downloads do."""

    @override
    def check_file_rules(self, min_group: int) -> None:
        if not self.reads_graph or not min_group:
            return
        if not is_query_name(self.options.query):
            raise InputError(
                t"Cypher sees every answer, so small groups can't be withheld from its file. "
                t"To write the file as it is, set {_NO_CONTROL} in its entry."
            )
        find_query(self.options.query)
        if min_group != MIN_GROUP:
            raise InputError(t"For a query, {OptionRef('min_group')} must be {MIN_GROUP} or 0, not {min_group}.")

    @override
    def compute_page_result(self, source: Source | None) -> Result:
        if not isinstance(source, GraphSource):
            return self.compute_result(source)
        return source._read_build(lambda context: self.analysis.compute_result(context, self.options, self._run_shown))

    @override
    def _call_for_file(self, context: AnalysisContext) -> Result:
        self.check_file_rules(context.file_min_group)
        return self._run_shown(context) if context.file_min_group else super()._call_for_file(context)

    def _run_shown(self, context: AnalysisContext) -> Result:
        result = self.analysis.call_function(context.options, context)
        return Result(filter_shown_rows(context, self.options.query, self.options.parameters or {}, result.details))
