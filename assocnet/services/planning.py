"""The sample size of a planned comparison: from a pilot, from a stated effect, or from norms."""

import numpy as np
import pandas as pd

from assocnet.analytics.comparison.planning import MAX_PILOT_MULTIPLE, Outcome, PilotTest, create_pilot
from assocnet.analytics.comparison.power import estimate_weights, find_size_for_means, find_size_for_share
from assocnet.config.comparison import CompareOptions
from assocnet.config.reliability import THEME_COUNT, EffectPlanOptions, NormsPlanOptions, SampleSizeOptions
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.progress import track_progress
from assocnet.core.text import find_stored_form
from assocnet.services.context import AnalysisContext
lazy from assocnet.services.comparison import compare_groups

_SIZE_COLUMNS = ["respondents_needed", "low", "high"]
_VOCABULARY_SIZE = 300  # of the Zipf distribution that is assumed without norms
_SHARE_NOTE = "The sizes are for each of two groups, with one answer a person."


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
    if model.is_paired or comparison.sample.between_groups is not None:
        raise InputError(
            f"Sample sizes are for independent groups, and most respondents are in several groups of "
            f"{' × '.join(model.attributes)}."
        )
    outcome: Outcome = "property" if model.property else "themes" if model.is_of_themes else "reactions"
    tested = comparison.tests.tests.dropna().sort_values(["p_value", "effect"], ascending=[True, False], kind="stable")
    if len(tested) > options.top:
        context.remarks.append(f"These are the {options.top:,} of {len(tested):,} stimuli that differ most clearly.")
    discovery_count = int((tested["q_value"] <= 0.05).sum())
    threshold = 0.05 * discovery_count / len(tested)  # Benjamini and Hochberg's, for the p-values
    selected_share = options.top / max(discovery_count, options.top)
    rows = []
    for test in track_progress(list(tested.head(options.top).itertuples()), "stimuli", min(len(tested), options.top)):
        stimulus_answers = answers[answers["stimulus"] == test.Index]
        size = create_pilot(stimulus_answers, outcome, options.seed).estimate_sample_size(
            options.power, options.alpha, PilotTest(test.p_value, test.permutations, threshold, selected_share)
        )
        stimulus = context.snapshot.words[test.Index]
        rows.append((stimulus, stimulus_answers["group"].nunique(), test.respondents, test.q_value, *size))
    table = pd.DataFrame(rows, columns=["stimulus", "groups", "respondents", "q_value", *_SIZE_COLUMNS, "is_capped"])
    context.remarks += _describe_plans(table)
    return table.astype(dict.fromkeys(_SIZE_COLUMNS, "Int64"))


def plan_from_effect(options: EffectPlanOptions) -> tuple[pd.DataFrame, str]:
    """Return the size of two groups for each test that could find the stated effect, and a note on its assumptions."""
    share, difference = options.share, options.difference
    if options.effect_size and share is None and not difference and not options.theme_count:
        size = find_size_for_means(options.effect_size, options.power, options.alpha)
        table = pd.DataFrame({"test": ["property"], "effect_size": options.effect_size, "respondents_needed": size})
        return table, "The size is for each of two groups."
    if options.effect_size or share is None or not difference:
        raise InputError(
            t"State one smallest effect: {OptionRef('effect_size')} alone for a property, or {OptionRef('share')} "
            t"with {OptionRef('difference')} for a reaction or a theme."
        )
    other_share = _shift_share(share, difference)
    theme_count = options.theme_count or THEME_COUNT
    weights_by_test = {
        "reactions": 1 / np.arange(1, _VOCABULARY_SIZE + 1),
        "themes": np.ones(theme_count - 1),
        "one share": np.ones(1),
    }
    sizes = [
        find_size_for_share(share, other_share, weights / weights.sum(), options.power, options.alpha)
        for weights in weights_by_test.values()
    ]
    table = pd.DataFrame(
        {"test": list(weights_by_test), "share": share, "other_share": other_share, "respondents_needed": sizes}
    )
    return table, (
        f"{_SHARE_NOTE} A comparison tests all reactions or all themes at once, which takes more people than a test "
        f"of one share chosen in advance. The rows assume {_VOCABULARY_SIZE} other reactions that follow Zipf's law, "
        f"or {theme_count} themes."
    )


def plan_from_norms(context: AnalysisContext, options: NormsPlanOptions) -> pd.DataFrame:
    """Return the size of two groups, of which one answers each stimulus as the graph's respondents did."""
    if not options.stimulus:
        raise InputError(t"Give at least one word as {OptionRef('stimulus')}.")
    counts = context.get_counts()
    rows = []
    for text in options.stimulus:
        stimulus = find_stored_form(text, counts.words[counts.is_stimulus], "stimulus")
        code = counts.get_word_index(stimulus)
        row = counts.matrix[[code]]
        reactions = pd.Series(row.data, counts.words[row.indices]).sort_index()
        reaction = reactions.idxmax()
        if options.reaction is not None:
            reaction = find_stored_form(options.reaction, reactions.index, f"reaction to {stimulus!r}")
        omitted_count = max(int(counts.denominator[code] - counts.answers[code]), 0)  # taken as singletons
        answer_count = reactions.sum() + omitted_count
        share = reactions[reaction] / answer_count
        other_share = _shift_share(share, options.difference)
        weights = estimate_weights(reactions.drop(reaction).to_numpy(), omitted_count)
        size = find_size_for_share(share, other_share, weights, options.power, options.alpha)
        rows.append((stimulus, answer_count, reaction, share, other_share, size))
    context.remarks.append(_SHARE_NOTE)
    return pd.DataFrame(rows, columns=["stimulus", "answers", "reaction", "share", "other_share", "respondents_needed"])


def _shift_share(share: float, difference: float) -> float:
    """Return the second group's share. It lies towards 1/2, where the difference takes more people to detect."""
    other_share = round(share + difference if share <= 0.5 else share - difference, 12)
    if not 0 <= other_share <= 1:
        raise InputError(
            t"{OptionRef('difference')} must be at most {max(share, 1 - share):.3g} for a share of {share:.3g}, "
            t"not {difference:g}."
        )
    return other_share


def _describe_plans(table: pd.DataFrame) -> list[str]:
    """Say what the sizes mean, and what to do where the pilot gives a capped size or none."""
    sentences = ["The sizes are for each group, and allow for the pilot's uncertainty."]
    capped = table["stimulus"][table["is_capped"]]
    unplanned = table["stimulus"][table["respondents_needed"].isna()]
    if len(capped):
        sentences.append(
            f"For {format_list(capped, 3)}, the pilot can't exclude a much smaller difference, so the size is capped: "
            f"it is for the difference that about {MAX_PILOT_MULTIPLE} times the pilot would detect."
        )
    if len(unplanned):
        sentences.append(
            f"For {format_list(unplanned, 3)}, the difference may be chance, so only the lower bound `low` is given."
        )
    if len(capped) or len(unplanned):
        sentences.append(
            "For these, state the smallest difference that matters and plan from that (the command `plan`, or "
            "`plan_sample_size` in Python), or enlarge the pilot."
        )
    return sentences
