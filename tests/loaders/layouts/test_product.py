"""Black-box checks on the product of stimulus, respondent, order, header, row order and distracting columns.

By default they run on a covering subset. With ASSOCNET_TESTS_EXAMPLES of 1,000 or more, they run on the whole product.
"""

import os
import re
from collections import Counter, defaultdict

import pytest

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.messages import Message
from assocnet.loaders.study import load_study
from tests.loaders.layouts.product import TITLE, list_combinations, select_covering_subset, write_study
from tests.loaders.layouts.simulated_user import get_full_options, get_required_options, list_next_options

MAX_QUESTION_ROUNDS = 3
MIN_EXAMPLES_FOR_PRODUCT = 1000

COMBINATIONS = list_combinations()
if int(os.environ.get("ASSOCNET_TESTS_EXAMPLES") or 0) < MIN_EXAMPLES_FOR_PRODUCT:
    COMBINATIONS = select_covering_subset(COMBINATIONS)


def count_people(answers):
    """Return the multiset of people, each as sorted (stimulus, position, word) triples, so that ids don't matter."""
    people = defaultdict(list)
    for person, *answer in answers:
        people[person].append(tuple(answer))
    return Counter(tuple(sorted(person_answers)) for person_answers in people.values())


def check_lists(written, study, context):
    assert study.responses is not None, f"The answers were read as aggregated counts. {context}"
    words = study.responses.words
    table = study.responses.answers
    person_codes = table["respondent"].cat.codes
    actual = count_people(
        zip(person_codes, words[table["stimulus"]], table["position"], words[table["reaction"]], strict=True)
    )
    expected = count_people(written.answers)
    is_equal = actual == expected  # pytest's own comparison of the two is slow and long
    assert is_equal, (
        f"Wrong result: {actual.total()} people and {len(table)} answers, expected {expected.total()} and "
        f"{len(written.answers)}. Unexpected person: {next(iter(actual - expected), ())[:8]}. {context}"
    )


def check_accounting(written, study, context):
    """Check the non-empty cells that are not answers: each column has a plan, and the title is reported."""
    plans = study.reading_table["plan"].dropna()
    planned_numbers = {plan.column for plan in plans if plan.role and plan.reason}
    filled_count = sum(column.role != "empty" for column in written.columns)
    assert len(planned_numbers) >= filled_count, f"Only the columns {planned_numbers} have a plan. {context}"
    dropped = study.cleaning_log.list_dropped()
    dropped_answers = set(dropped["answer"].dropna()) & {answer.word for answer in written.answers}
    assert not dropped_answers, f"The loaded answers {dropped_answers} are also logged as dropped. {context}"
    if written.combination.header == "titled":
        texts = [str(Message(note)) for note in study.cleaning_log.notes]
        texts += map(str, study.reading_table.drop(columns="file").to_numpy().ravel())
        is_reported = (dropped["line"] == 1).any() or re.search(f"{TITLE}|title|above the header", " ".join(texts))
        assert is_reported, f"The title is neither logged nor reported. {context}"


def follow_questions(written, options, max_rounds):
    """Load the files, and follow every true suggestion of each error, breadth first.

    Every result must be right, and at least one must be reached within `max_rounds` errors.
    """
    preview = "".join(written.paths[0].read_text(encoding="utf-8").splitlines(keepends=True)[:7])
    transcript = []
    queue = [(options, 0)]
    result_count = 0
    for current_options, round_count in queue:
        try:
            study = load_study(written.paths, ReadOptions(**current_options))
        except InputError as error:
            transcript.append(f"{current_options} -> {error}")
            if round_count < max_rounds:
                visited = [item for item, _ in queue]
                candidates = list_next_options(written, current_options, error.message)
                queue.extend((item, round_count + 1) for item in candidates if item not in visited)
            continue
        context = "\n".join([f"Options: {current_options}", preview, *transcript])
        check_lists(written, study, context)
        check_accounting(written, study, context)
        result_count += 1
    assert result_count, "\n".join([f"No result after {max_rounds} rounds of true suggestions.", preview, *transcript])


@pytest.mark.parametrize("combination", COMBINATIONS, ids=str)
class TestProduct:
    def test_full_options_give_the_right_result(self, combination, tmp_path):
        written = write_study(combination, tmp_path)
        follow_questions(written, get_full_options(written), max_rounds=0)

    @pytest.mark.slow
    def test_conventional_names_give_the_right_result_or_a_question(self, combination, tmp_path):
        written = write_study(combination, tmp_path)
        follow_questions(written, get_required_options(written), MAX_QUESTION_ROUNDS)


@pytest.mark.slow
@pytest.mark.parametrize("combination", [item for item in COMBINATIONS if item.header != "absent"], ids=str)
def test_random_names_give_the_right_result_or_a_question(combination, tmp_path):
    written = write_study(combination, tmp_path, has_random_names=True)
    follow_questions(written, get_required_options(written), MAX_QUESTION_ROUNDS)
