"""The answers that a test can use where respondent ids are missing.

One person's answers are alike, so a test must keep them together. Without ids it can't, and may use only answers that
are known to come from different people: one from each person to a stimulus.
"""

import numpy as np

from assocnet.analyses.context import AnalysisContext
from assocnet.core.errors import InsufficientDataError
from assocnet.core.messages import OptionRef
lazy from assocnet.core.responses import DATASET, Responses

_MAX_MISCOUNTED_SHARE = 0.05  # of the stimuli; published norms have a few with more answers than people


def exclude_dependent_answers(
    context: AnalysisContext, responses: Responses, group_codes: np.ndarray, has_one_answer_each: bool
) -> bool:
    """Exclude the answers that a test can't treat as independent, and return whether the others have ids.

    `group_codes` has each answer's group, or -1. `responses` needs the columns `position` and `list_number`.
    Raises InsufficientDataError if nothing shows that the answers to a stimulus come from different people.
    """
    answers = responses.answers
    is_grouped = group_codes >= 0
    is_anonymous = answers["respondent"].isna().to_numpy() & is_grouped
    if not is_anonymous.any():
        return True
    if (
        2 * np.bincount(group_codes[is_grouped], is_anonymous[is_grouped]) <= np.bincount(group_codes[is_grouped])
    ).all():
        context.exclude_answers(responses, is_anonymous, "no respondent id")
        return True
    for name in answers[DATASET][is_anonymous].unique() if context.snapshot.datasets else [None]:
        _check_first_answers(context, responses, name, has_one_answer_each)
    is_later = ~responses.is_at_first_position.to_numpy(bool)
    rows = np.flatnonzero(~is_later & answers["respondent"].notna().to_numpy())  # the others are units of their own
    identified = responses.select_rows(rows)
    order = np.argsort(identified.get_order()["list_number"].to_numpy(), kind="stable")
    is_later[rows[order]] = identified.answers.iloc[order].duplicated(["respondent", "stimulus"])
    context.exclude_answers(responses, is_later, "not a person's first answer, and ids are missing")
    context.remarks.append(
        "Without respondent ids, each person counts with one answer to a stimulus, and the overall p-value is the "
        "smallest q-value."
    )
    return False


def _check_first_answers(context: AnalysisContext, responses: Responses, dataset: str | None, is_stated: bool) -> None:
    """Raise InsufficientDataError unless the positions, the numbers asked or the user identify first answers."""
    subject = "This study" if dataset is None else f"The data set {dataset}"
    if dataset in responses.unlisted:
        stimulus_counts = np.bincount(responses.answers["stimulus"][responses.answers[DATASET] == dataset])
        unlisted = responses.unlisted[dataset].answers
        if np.count_nonzero(unlisted < 0) > _MAX_MISCOUNTED_SHARE * np.count_nonzero(stimulus_counts):
            raise InsufficientDataError(
                f"{subject} has more answers than people asked, and no respondent ids, so a test can't keep each "
                "person's answers together. Build it from first answers, or from a row for each answer."
            )
        return
    answers = context.snapshot.unfiltered.get_responses(["position"]).answers
    is_member = answers["respondent"].isna() & (True if dataset is None else answers[DATASET] == dataset)
    if not is_stated and not (answers["position"][is_member] > 1).any():
        raise InsufficientDataError(
            t"{subject} has neither respondent ids nor positions. If people gave several answers to a stimulus, a test "
            t"would find differences that are not there: build with {OptionRef('respondent', 'COLUMN')} or "
            t"{OptionRef('position', 'COLUMN')}. If each person gave one, state that with "
            t"{OptionRef('one_answer_each', True)}, here or once in the build."
        )
