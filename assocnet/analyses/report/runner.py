"""Run the report's analyses, and collect what they contribute to its summary, methods and omissions."""

import re
from collections.abc import Callable
from typing import Concatenate

from assocnet.analyses.context import AnalysisContext
from assocnet.config.figures import FigureOptions
from assocnet.core.errors import AssocnetError, FewStimuliError, InsufficientDataError, UndirectedDataError
from assocnet.output.document_model import Paragraph, Table
from assocnet.output.plots.fonts import find_font
from assocnet.output.plots.wording import Wording

_OPTION_MARK = "\0"


class ReportRunner:
    """Calls analyses in the report's context, whose selection is already under disclosure control."""

    def __init__(self, context: AnalysisContext) -> None:
        self.context = context
        self.options = options = context.options
        self.figure_options = {
            name: value for name, value in vars(options).items() if name in FigureOptions.get_fields()
        }
        # An invalid font or wording must raise here, because a figure that raises InputError is left out.
        Wording(options.wording)
        if options.font:
            find_font(options.font)
        self.summary: list[Paragraph] = []
        self.methods: dict[str, dict[str, str]] = {}  # by topic, and by the name of the analysis
        self.method_tables: dict[str, Table] = {}  # by topic
        self.section_methods: list[str] = []  # those that stand in the section of a recorded analysis
        self.commands: set[str] = set()  # those whose results are shown
        self.omissions: dict[str, list[str]] = {}  # the analyses that were not computed, by reason

    def record_methods(self, command: str, topic: str, name: str, text: str) -> None:
        """Record the methods of a result of `command` that the report shows."""
        self.commands.add(command)
        self.methods.setdefault(topic, {})[name] = text

    def record_omission(self, analysis: str, reason: str) -> None:
        """Record that `analysis` was not computed. `reason` is a clause or a sentence."""
        self.omissions.setdefault(reason, []).append(analysis)

    def try_analysis[**P, R](
        self,
        name: str | None,
        analysis: Callable[Concatenate[AnalysisContext, P], R],
        /,
        *values: P.args,
        **keywords: P.kwargs,
    ) -> R | None:
        """Return the result, or None if there is too little data. Record that unless `name` is None."""
        try:
            return analysis(self.context, *values, **keywords)
        except InsufficientDataError as error:
            if name:
                has_reason = isinstance(error, FewStimuliError | UndirectedDataError)
                self.record_omission(name, vars(error)["reason"] if has_reason else format_error(error))
            return None


def format_error(error: AssocnetError) -> str:
    """Return an error's message for a reader who has no interface, without its advice on options."""
    first, *others = split_sentences(error.message.render(lambda option: _OPTION_MARK + option.name.replace("_", " ")))
    return " ".join(
        [first.replace(_OPTION_MARK, "the option "), *(text for text in others if _OPTION_MARK not in text)]
    )


def split_sentences(text: str) -> list[str]:
    """Split text outside quotation marks. A sentence that begins with a pronoun stays with the previous one.

    >>> split_sentences("A test ran for “St. John”. Its seed was 0. Lin et al. 2008 agree.")
    ['A test ran for “St. John”. Its seed was 0.', 'Lin et al. 2008 agree.']
    """
    return re.split(r"(?<=\.) (?=[A-Z])(?!(?:Its?|These|That)\b)(?![^“”]*”)", text)
