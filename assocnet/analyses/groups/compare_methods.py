"""The methods text of a comparison. It describes only what was run, with the values that applied."""

from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from assocnet.analyses.groups.comparison import AttributeComparison
from assocnet.analyses.prose.phrases import format_model_name
from assocnet.analytics.comparison.differences import MAX_PAIRED_GROUPS
from assocnet.core.numbers.formatting import format_count, join_phrases

_MAX_NAMED_GROUPS = 8


def describe_methods(comparison: AttributeComparison, parameters: Mapping[str, Any]) -> str:
    """Return one paragraph. `parameters` are those of the result's `attrs`."""
    parts = (_describe_outcome, _describe_design, _describe_permutations, _describe_estimates)
    return " ".join(sentence for describe in parts for sentence in describe(comparison, parameters))


def _describe_outcome(comparison: AttributeComparison, parameters: Mapping[str, Any]) -> Iterator[str]:
    model, groups = comparison.sample.model, comparison.sample.groups
    attribute = " × ".join(model.attributes)
    outcome = "the shares of the themes" if model.is_of_themes else "the shares of the reactions"
    if model.score:
        outcome = f"the {model.property} of each list, averaged over each respondent’s lists,"
    elif model.property:
        outcome = f"the {model.property} of the answers, averaged within each respondent,"
    statistic = "a studentised least-squares statistic"
    if comparison.tests.uses_divergence:
        statistic = "the Jensen–Shannon divergence (Lin 1991), less its expected value for random groups of those sizes"
    if model.is_trend:
        yield f"For each stimulus, we tested {outcome} for a linear trend with {attribute}, using {statistic}."
    else:
        names = f" ({join_phrases(groups)})" if len(groups) <= _MAX_NAMED_GROUPS else ""
        yield (
            f"For each stimulus, we compared {outcome} between {len(groups)} groups of {attribute}{names}, using "
            f"{statistic}."
        )
    text_model = parameters["text_model"] and format_model_name(parameters["text_model"])
    if model.score:
        yield from model.score_methods
        yield "Lists without a score were left out."
    elif model.property:
        prediction = f"Values that the word table lacks were predicted with the text model {text_model}. "
        yield f"{prediction if text_model else ''}Answers without a value were left out."
    else:
        yield "A respondent’s repeats of a reaction counted once."
    if model.is_of_themes:
        found = f"found without the groups{f', with the text model {text_model}' if text_model else ''}"
        if model.theme_table:
            yield f"The themes were those of {PurePath(model.theme_table).name}; any other stimulus’s were {found}."
            yield "That table is the researchers’ own, and the tests assume that the groups did not influence it."
        else:
            yield f"The themes were {found}."
        yield "Unassigned reactions formed one more theme. The words within each theme were tested like a stimulus’s."
    people = format_count(parameters["min_group"], "respondent")
    if model.is_trend:
        yield f"A stimulus needed at least {people}."
    else:
        yield f"A group entered a stimulus’s test only if at least {people} of it answered that stimulus."
    if "is_surplus" in comparison.sample.answers:
        yield "Where the groups’ lists differed in length, the tests used lists cut to equal lengths."


def _describe_design(comparison: AttributeComparison, _: Mapping[str, Any]) -> Iterator[str]:
    model = comparison.sample.model
    within = f", within equal values of {join_phrases(model.strata)}" if model.strata else ""
    if not model.has_ids:
        yield f"Without respondent ids, one answer of each person was permuted for each stimulus{within}."
    elif model.is_paired:
        yield f"The values of {' × '.join(model.attributes)} were permuted within each respondent{within}."
    elif comparison.sample.between_groups is not None:
        yield (
            f"One attribute was permuted within respondents and the other between them{within}, and the smaller "
            "p-value was doubled."
        )
    else:
        yield f"Respondents were permuted with all their answers{within}."
    if model.covariates:
        yield (
            f"To adjust for {join_phrases(model.covariates)}, the attribute was regressed on the covariates, with "
            "natural splines for numbers, and its residuals were permuted (Winkler et al. 2014) within up to eight "
            "blocks of similar propensity."
        )
    if model.property and not (model.is_trend or model.is_paired):
        yield "For a stimulus with two groups, a p-value below .2 was raised to that of Welch’s test if larger."


def _describe_permutations(comparison: AttributeComparison, parameters: Mapping[str, Any]) -> Iterator[str]:
    counts = comparison.tested["permutations"]
    count = format_count(counts.max(), "permutation")
    count = count if counts.min() == counts.max() else f"{counts.min():,} to {count}"
    stopping = ", stopping early where the p-value was clearly large (Besag & Clifford 1991) or q was below .001"
    yield f"A stimulus’s test ran {count} (seed {parameters['seed']}){'' if parameters['permutations'] else stopping}."
    if len(counts) == 1:
        return
    yield (
        f"The q-values control the false discovery rate over the {len(counts):,} tested stimuli (Benjamini & Hochberg "
        "1995), and q ≤ .05 counted as a difference."
    )
    if not comparison.sample.model.has_ids:
        yield "The overall p-value is the smallest q-value, which is Simes’s test."
        return
    count = format_count(comparison.tests.overall["permutations"].item(), "permutation")
    yield f"The overall test summed the statistic over the stimuli, and ran {count}."
    if comparison.tests.bounds_overall_test:
        yield "As a group had ten people or fewer, a small overall p-value was at least Fisher’s combination."


def _describe_estimates(comparison: AttributeComparison, parameters: Mapping[str, Any]) -> Iterator[str]:
    model = comparison.sample.model
    yield "The effect is the statistic less its mean under permutation, as a share of its largest possible value."
    if model.property:
        yield (
            f"{'Slopes' if model.is_trend else 'Means and their differences'} are least-squares estimates, with 95% t "
            "intervals from standard errors clustered by respondent (HC2)."
        )
        if not (model.is_trend or model.is_paired):
            condition = "" if model.score else " and the values’ skewness exceeded 1"
            yield f"A difference of independent groups took the pooled standard error where that was larger{condition}."
    else:
        thirds = " of the lowest and the highest third of the attribute" if model.is_trend else ""
        yield f"The distance is one less the overlap of the shares{thirds} (Morisita 1959), with a 95% interval."
    if model.score or (not comparison.discoveries and comparison.list_varying_themes().empty):
        return
    noun = "theme" if model.is_of_themes else "word"
    subject = f"the share of each {noun}"
    if model.property:
        subject = "the contribution of each word"
        yield "A word’s contribution is the change in its share, times its value less the stimulus’s mean."
    adjustments = ["respondent"] * model.is_paired + model.strata + model.covariates
    yield (
        f"Where a stimulus differed, {subject} that at least {max(parameters['min_group'], 2)} respondents gave was "
        f"regressed on the attribute{f', given {join_phrases(adjustments)}' if adjustments else ''}. Its t test and "
        "95% interval used the largest of three variances: clustered by respondent, under permutation, and under "
        "permutation with respondents weighted by their variability."
    )
    if not model.is_trend and len(comparison.sample.groups) > 2:
        contrasts = "The clearest pair of groups is reported"
        if len(comparison.sample.groups) > MAX_PAIRED_GROUPS and not model.property:
            contrasts += f" or, above {MAX_PAIRED_GROUPS} groups, the clearest group against all others"
        yield f"{contrasts}, with Bonferroni’s correction of the p-value and the interval for that choice."
    yield (
        f"These q-values control the false discovery rate over a stimulus’s {noun}s, and are corrected for the "
        "selection of the stimuli (Benjamini & Bogomolov 2014)."
    )
