"""The analyses, in a subpackage for each task, and what one needs to declare itself."""

from assocnet.analyses.context import AnalysisContext, Context
from assocnet.analyses.registry import Advice, DirectionRule, Suggestion, Task, register_analysis
from assocnet.analyses.result import Figure, FigureStyle, Result, table_property

__all__ = [
    "Advice",
    "AnalysisContext",
    "Context",
    "DirectionRule",
    "Figure",
    "FigureStyle",
    "Result",
    "Suggestion",
    "Task",
    "register_analysis",
    "table_property",
]
