"""The most frequent reactions."""

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.options import CommandLimitedTop, GroupBy, MinGroup
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP
lazy from assocnet.analyses.answers.norms_findings import describe_reactions
lazy from assocnet.analyses.disclosure import tabulate_by_group
lazy from assocnet.analytics.norms.strengths import count_reactions


@register_analysis("reactions", Task.ANSWERS, title="Most frequent reactions", main_options=["by", "top"])
def list_reactions(
    context: AnalysisContext, top: CommandLimitedTop = None, by: GroupBy = None, min_group: MinGroup = MIN_GROUP
) -> Result:
    """List the reactions over all stimuli, the most frequent first.

    Columns
    -------
    group, reaction
    count: How often it was given, to any stimulus
    share: count over all recorded answers, to any stimulus
    stimuli: How many different stimuli drew it

    Examples
    --------
    >>> net.reactions(top=3)["reaction"].tolist()
    ['water', 'food', 'fish']
    """
    table = tabulate_by_group(context, by, min_group, lambda counts: count_reactions(counts).iloc[:top])
    return DescribedResult(table, lambda: describe_reactions(table, top, by))
