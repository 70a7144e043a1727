"""Tests of whether groups' networks differ in structure."""

from typing import Annotated, Any, override

from assocnet.analyses import AnalysisContext, Figure, FigureStyle, Task, register_analysis, table_property
from assocnet.analyses.list_networks.options import EstimatorChoice, ListStimulus, MinListCount
from assocnet.analyses.options import BuildSeed, Groups, MinGroup, Paired, Stratify
from assocnet.analyses.prose.result import DescribedResult
from assocnet.config.common import MIN_GROUP, AllowFewStimuli
from assocnet.config.options import FROM_BUILD, Option
from assocnet.core import limits
lazy from assocnet.analyses.group_networks.comparison import ComparedNetworks, get_compared_networks
lazy from assocnet.analyses.group_networks.figure import plot_networks
lazy from assocnet.analyses.group_networks.findings import describe_differences, describe_methods
lazy from assocnet.core.tables import DataFrame


class NetworkComparison(DescribedResult):
    """The measures of each group's network, and permutation tests of their differences."""

    details: ComparedNetworks

    @table_property
    def table(self) -> DataFrame:
        """Each group's measures, as `Network.compare_networks` gives them."""
        return self.details.table

    @table_property
    def differences(self) -> DataFrame:
        """The difference in each measure, for each pair of groups.

        Columns
        -------
        group, other_group: The groups; `group` has the higher value
        difference: The value of `group` less that of `other_group`
        low, high: The 95% interval of the difference
        p_value: The permutation p-value, adjusted for the number of pairs of groups
        permutations: The number of permutations in which the measure was defined
        """
        return self.details.differences

    @table_property
    def sizes(self) -> DataFrame:
        """The size of each group and of its network.

        Columns
        -------
        respondents: The number of people in the group
        sample: The number of them in each subsample
        nodes, edges, component_nodes: The mean number of shared words, of links, and of words in the largest component
        """
        return self.details.sizes

    @table_property
    def edges(self) -> DataFrame:
        """The links of each group's network. For unequal groups, they are those of the first subsample.

        Columns
        -------
        word, other: The linked words
        weight: The estimator's weight, or the number of answers that link the words
        is_shared: Whether every group in the table has the link
        """
        return self.details.edges

    @override
    def _draw_figure(self, style: FigureStyle, *options: Any) -> Figure:
        return plot_networks(style, self.details)


@register_analysis(
    "network",
    Task.NETWORK,
    examples=[{"by": "gender"}, {"stimulus": "animals", "by": "group", "plot": "networks.pdf"}],
    title="Networks of groups",
    needs=["groups", "network"],
)
def compare_networks(
    context: AnalysisContext,
    by: Annotated[str, Option("Compare the networks of this attribute's groups.", metavar="ATTRIBUTE")],
    *,
    stimulus: ListStimulus = None,
    estimator: EstimatorChoice = None,
    min_count: MinListCount = None,
    groups: Groups = (),
    stratify: Stratify = (),
    paired: Paired = None,
    permutations: Annotated[
        int | None,
        Option(
            "Number of permutations.",
            minimum=1,
            maximum=limits.RESAMPLES,
            default_text=f"up to {limits.NETWORK_PERMUTATIONS}",
        ),
    ] = None,
    min_group: MinGroup = MIN_GROUP,
    seed: BuildSeed = FROM_BUILD,
    allow_few_stimuli: AllowFewStimuli = False,
) -> NetworkComparison:
    """Compare the path length, clustering, modularity and degree exponent of groups' networks.

    Columns
    -------
    measure: path_length, clustering, modularity or degree_exponent
    group
    value: The measure of the group's undirected network, at equal group sizes and on shared words; NaN if undefined
    low, high: The 95% interval for the value's mean over studies of this size
    p_value: The permutation p-value of the measure's largest difference between groups
    q_value: The p-value adjusted for the number of measures

    Notes
    -----
    Groups are subsampled to equal size, their lists are cut to equal lengths, and their networks have the same words.
    Modularity is that of a Louvain partition (Blondel et al. 2008), and the exponent that of a power law fitted to the
    degrees (Clauset, Shalizi & Newman 2009). Respondents are permuted with all their answers, and each permutation
    repeats the whole estimate. Intervals come from half-samples of the respondents. The q-values control the false
    discovery rate over the measures (Benjamini & Hochberg 1995).

    Raises
    ------
    If the answers have no respondents, fewer than two groups have `min_group` of them, or the groups share no links.

    Examples
    --------
    >>> net.compare_networks("gender", permutations=19)["measure"].unique().tolist()
    ['path_length', 'clustering', 'modularity', 'degree_exponent']
    """
    networks = get_compared_networks(context)
    return NetworkComparison(networks, lambda: describe_differences(networks), lambda: describe_methods(networks))
