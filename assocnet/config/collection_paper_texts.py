"""The words that only a printed questionnaire has. `[collect.texts]` replaces them by key, like those of the page."""

PAPER_TEXTS: dict[str, str] = {
    "paper_list": "List {number}",
    "paper_instructions_one": (
        "Beside each word, write the first word that comes to mind.\n\n"
        "There are no right or wrong answers. If you do not know a word, cross it out."
    ),
    "paper_instructions_several": (
        "Beside each word, write the first {answers} words that it brings to mind. Respond to the printed word, and "
        "not to your previous answer.\n\n"
        "There are no right or wrong answers. If you do not know a word, cross it out. "
        "If nothing more comes to mind, leave the line empty."
    ),
    "paper_instructions_timed": (
        "For each word, you have {seconds} seconds to write as many words as it brings to mind, row by row.\n\n"
        "There are no right or wrong answers. If you do not know a word, cross it out."
    ),
    "paper_rating": "Write the number in the box after each answer.",
    "paper_practice": "Practice",
    "paper_task": "Your answers",
}
