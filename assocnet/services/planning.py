"""The sample size of a planned comparison, with the study as its pilot."""

import pandas as pd

from assocnet.analytics.comparison.planning import Outcome, Pilot, PilotTest
from assocnet.config.comparison import CompareOptions
from assocnet.config.reliability import SampleSizeOptions
from assocnet.core.errors import InputError
from assocnet.core.messages import OptionRef
from assocnet.core.progress import track_progress
from assocnet.services.comparison import compare_groups
from assocnet.services.context import AnalysisContext

_SIZE_COLUMNS = ["respondents_needed", "low", "high"]


def estimate_sample_size(context: AnalysisContext, options: SampleSizeOptions) -> pd.DataFrame:
    """Return the respondents needed in each group, for the stimuli that differ most clearly."""
    shared_names = options.get_fields().keys() & CompareOptions.get_fields().keys()
    comparison = compare_groups(context, CompareOptions(**{name: getattr(options, name) for name in shared_names}))
    model, answers = comparison.sample.model, comparison.sample.answers
    if model.is_trend:
        raise InputError(
            t"Sample sizes are for groups, and {model.attributes[0]} is a number with many values. Give ranges such "
            t"as 18..25 with {OptionRef('groups')}."
        )
    if model.is_paired:
        raise InputError(
            f"Sample sizes are for independent groups, and most respondents are in several groups of "
            f"{' × '.join(model.attributes)}."
        )
    outcome: Outcome = "property" if model.property else "themes" if model.is_of_themes else "reactions"
    tested = comparison.tests.tests.dropna().sort_values(["p_value", "effect"], ascending=[True, False], kind="stable")
    if len(tested) > options.top:
        context.remarks.append(
            f"These are the {options.top:,} of {len(tested):,} stimuli that differ most clearly. Selecting them "
            "overstates their differences, so plan with `high`."
        )
    threshold = 0.05 * (tested["q_value"] <= 0.05).mean()  # Benjamini and Hochberg's, for the p-values
    rows = []
    for test in track_progress(list(tested.head(options.top).itertuples()), "stimuli", min(len(tested), options.top)):
        stimulus_answers = answers[answers["stimulus"] == test.Index]
        pilot = Pilot(stimulus_answers, outcome, options.seed)
        size = pilot.estimate_sample_size(
            options.power, options.alpha, PilotTest(test.p_value, test.permutations, threshold)
        )
        stimulus = context.snapshot.words[test.Index]
        rows.append((stimulus, stimulus_answers["group"].nunique(), test.respondents, test.q_value, *size))
    table = pd.DataFrame(rows, columns=["stimulus", "groups", "respondents", "q_value", *_SIZE_COLUMNS])
    context.remarks.append("The needed sizes are for each group.")
    if table["respondents_needed"].isna().any():
        context.remarks.append("Where the pilot's difference may be chance, only the lower bound `low` is given.")
    return table.astype(dict.fromkeys(_SIZE_COLUMNS, "Int64"))
