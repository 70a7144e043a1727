"""Every word that a participant can see. `[collect.texts]` replaces them by key.

A text is plain text, in which a blank line starts a paragraph. The page fills in each `{placeholder}`.
"""

DEFAULT_TEXTS: dict[str, str] = {
    # Every screen
    "title": "Word associations",
    "continue": "Continue",
    "loading": "One moment, please…",
    "offline": "There is no connection at the moment. Please keep this page open: your answers will be sent later.",
    "error": "Something went wrong. Please try again.",
    "retry": "Try again",
    "no_script": "This study needs JavaScript. Please turn it on, or use another browser.",
    "other_tab": "The study is open in another tab or window.",
    "use_this_tab": "Continue here",
    "missing_id": "Your participant ID is not in this link. Please open the study from the site that invited you.",
    "preview": "This is a preview. No answers are kept.",
    # Consent
    "agree": "I agree to take part",
    "decline": "I do not agree",
    "declined": "You have chosen not to take part. Nothing has been stored, and you can close this page.",
    "no_cookies": "This study needs a cookie to keep your answers together. Please allow cookies, and try again.",
    # Questions
    "questions_title": "About you",
    "optional": "(optional)",
    "no_choice": "Prefer not to say",
    "required": "Please answer this question.",
    "invalid_number": "Please enter a number.",
    "number_too_low": "Please enter {minimum} or more.",
    "number_too_high": "Please enter {maximum} or less.",
    # Instructions and practice
    "instructions_title": "Instructions",
    "instructions_one": (
        "You will see one word at a time. Type the first word that comes to mind, and press Enter.\n\n"
        "There are no right or wrong answers. If you do not know a word, choose “{unknown}”."
    ),
    "instructions_several": (
        "You will see one word at a time. Type the first {answers} words that it brings to mind, and press Enter "
        "after each. Respond to the word that is shown, and not to your previous answer.\n\n"
        "There are no right or wrong answers. If you do not know a word, choose “{unknown}”. "
        "If nothing more comes to mind, choose “{no_more}”."
    ),
    "instructions_timed": (
        "You will see one word at a time. You have {seconds} seconds to type as many words as it brings to mind. "
        "Press Enter after each.\n\n"
        "There are no right or wrong answers. If you do not know a word, choose “{unknown}”."
    ),
    "start": "Start",
    "practice_progress": "Practice {number} of {total}",
    "practice_done": "That was the practice. The study starts now.",
    # Trials
    "progress": "Word {number} of {total}",
    "answer_label": "Your answer",
    "numbered_answer_label": "Answer {number} of {total}",
    "given_answers": "Your answers so far",
    "submit": "Next",
    "unknown": "Unknown word",
    "no_more": "No more answers",
    "time_left": "Time left",
    "timed_ready": "The clock starts when the word appears. You have {seconds} seconds.",
    "time_up": "Time is up.",
    # The end
    "done_title": "Thank you",
    "done": "Your answers have been saved.",
    "already_done": "You have already completed this study.",
    "completion_code": "Your completion code",
    "redirect": "Finish and return to the study site",
    "full": "This study has all the participants that it needs. Thank you for your interest.",
    "next_person": "Start for the next person",
    "next_person_question": "The current questionnaire cannot be continued afterwards. Its answers are kept.",
    # Withdrawal
    "withdrawal_code": "Your withdrawal code",
    "withdrawal_note": "Please keep this code. With it, you can return to this page and have your answers deleted.",
    "withdraw_link": "Withdraw from the study",
    "withdraw_help": "Enter your withdrawal code to have all your answers deleted.",
    "withdraw_question": "Do you want to delete all your answers? This cannot be undone.",
    "withdraw_confirm": "Delete my answers",
    "cancel": "Cancel",
    "unknown_code": "This code was not found. Please check it.",
    "withdrawn": "You have withdrawn from the study, and your answers have been deleted.",
}
