"""Run the report's analyses, and record those for which there is too little data."""

from assocnet.config.options import Options
from assocnet.core.errors import AssocnetError, FewStimuliError, InsufficientDataError, UndirectedDataError
from assocnet.services.context import AnalysisContext, Service
from assocnet.services.result import Result


class ReportRunner:
    """Calls services in one context, whose selection is already under disclosure control."""

    def __init__(self, context: AnalysisContext) -> None:
        self.context = context
        self.omissions: dict[str, list[str]] = {}  # the analyses that were not computed, by reason
        self.remarks: dict[str, list[str]] = {}  # by analysis, its sentences on how to read the values

    def record_omission(self, analysis: str, reason: str) -> None:
        """Record that `analysis` was not computed. `reason` is a clause or a sentence."""
        self.omissions.setdefault(reason, []).append(analysis)

    def try_service[O: Options, T](self, analysis: str | None, service: Service[O, T], options: O) -> Result[T] | None:
        """Return the service's result, or None if there is too little data. Record that unless `analysis` is None."""
        try:
            result = self.context.run_service(service, options)
        except InsufficientDataError as error:
            if analysis and isinstance(error, FewStimuliError | UndirectedDataError):
                self.record_omission(analysis, error.reason)
            elif analysis:
                self.record_omission(analysis, format_error(error))
            return None
        if analysis:
            self.remarks[analysis] = list(result.remarks)
        return result


def format_error(error: AssocnetError) -> str:
    """Return an error's message for a reader who has no interface."""
    return error.message.render(lambda option: f"the option {option.name}")
