"""Errors as a page shows them: advice names the page's controls, and suggestions are links."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

from markupsafe import Markup, escape

from assocnet.core.errors import (
    AssocnetError,
    FewStimuliError,
    UndirectedDataError,
    UnknownNameError,
    fold_for_matching,
)
from assocnet.core.messages import Message, OptionRef
from assocnet.core.text import normalise_text

# Private-use characters that enclose the name of an option for which the page has no control.
_START = "\ue000"
_END = "\ue001"
_PARENTHESIS_WITH_OPTION = re.compile(rf" \([^()]*{_START}[^()]*\)")
_SENTENCE_BOUNDARY = re.compile(r"(?<=[.?]) (?=[A-Z])")
_LINK = Markup('<a href="{}">{}</a>')


def format_message(message: Message, control_labels: Mapping[str, str]) -> str:
    """Spell each option as the label of its control, and omit advice about options that have none.

    >>> message = Message(t"No chain. Try {OptionRef('undirected', True)}. Or lower {OptionRef('min_count')}.")
    >>> format_message(message, {"undirected": "in either direction"})
    'No chain. Try “in either direction”.'
    """

    def format_option(option: OptionRef) -> str:
        if option.name in control_labels:
            return f"“{control_labels[option.name]}”"
        return _START + option.name.replace("_", " ") + _END

    cause, *advice = _SENTENCE_BOUNDARY.split(_PARENTHESIS_WITH_OPTION.sub("", message.render(format_option)))
    cause = cause.replace(_START, "").replace(_END, "")
    return " ".join([cause, *(sentence for sentence in advice if _START not in sentence)])


def render_error(error: AssocnetError, control_labels: Mapping[str, str], arguments: Mapping[str, str]) -> Markup:
    """Return the error as HTML. A suggestion links to the URL `arguments` with the unknown name replaced."""
    if isinstance(error, FewStimuliError | UndirectedDataError):
        names = ("stimulus", "groups") if isinstance(error, FewStimuliError) else ("word", "path")
        links = (_LINK.format(f"/{name}", name.title()) for name in names)
        return Markup("{} The screens that fit such a study are {} and {}.").format(error.reason, *links)
    if isinstance(error, UnknownNameError):
        keys = [key for key, value in arguments.items() if _fold_argument(value) == _fold_argument(error.name)]
        if keys and error.suggestions:
            links = (_LINK.format("?" + urlencode({**arguments, keys[0]: name}), name) for name in error.suggestions)
            advice = Markup(error.advice_template).format(Markup(", ").join(links))
            return escape(format_message(error.cause, control_labels) + " ") + advice
    return escape(format_message(error.message, control_labels))


def _fold_argument(value: object) -> str:
    """Fold a value so that what a user typed equals its stored form in any language."""
    return fold_for_matching(normalise_text(str(value))).replace("ı", "i")
