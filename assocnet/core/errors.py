"""The exceptions that users see. Each message names the cause and the remedy."""

import unicodedata
from collections.abc import Iterable
from string.templatelib import Template
lazy import difflib

from assocnet.core.messages import Message, OptionRef

_MAX_LISTED_NAMES = 20
_MAX_CLOSE_MATCHES = 5
_EXAMPLE_NAME_COUNT = 10

FEW_STIMULI_ADVICE = Message(
    t"The commands that fit such a study are `themes`, `zones`, `cooccurrence`, `properties`, `compare` and `norms`. "
    t"If people gave lists, `network`, `hubs` and `communities` estimate a network from them with "
    t"{OptionRef('stimulus')}. "
    t"To override the minimum, run the analysis or the build with {OptionRef('allow_few_stimuli', True)}."
)


class AssocnetError(Exception):
    """An operation failed, for example because a server is unreachable or a disk is full."""

    exit_status = 1

    def __init__(self, message: str | Template | Message) -> None:
        self.message = Message(message)
        super().__init__(str(self.message))

    def __str__(self) -> str:
        return str(self.message)


class InputError(AssocnetError, ValueError):
    """A file, an option or a query is invalid."""

    exit_status = 2


class InsufficientDataError(InputError):
    """There is too little data for the analysis."""


class FewStimuliError(InsufficientDataError):
    """The stimuli are too few, or too weakly linked, for an analysis of the network. `reason` is one sentence."""

    def __init__(self, reason: str) -> None:
        super().__init__(t"{reason} {FEW_STIMULI_ADVICE}")
        self.reason = reason
        self.args = (reason,)  # pickle calls the constructor with these


class UndirectedDataError(InsufficientDataError):
    """The analysis needs to know which word of a pair was the stimulus. `reason` is one sentence."""

    def __init__(self, reason: str, advice: str | Template = "") -> None:
        super().__init__(Message(t"{reason} {advice}") if advice else reason)
        self.reason = reason
        self.args = (reason, str(Message(advice)))  # pickle calls the constructor with these


class UnknownNameError(InputError):
    """`name` is not among `valid_names`. The message lists them, or the closest matches if there are many.

    The message is `cause`, followed by `advice_template` filled with `suggestions`.
    """

    def __init__(self, kind: str | Template, name: object, valid_names: Iterable[object]) -> None:
        names = [str(item) for item in valid_names]
        self.name = name
        self.cause = Message(t"Unknown {kind} {name!r}.")
        if len(names) <= _MAX_LISTED_NAMES:
            self.suggestions = names
            self.advice_template = "Choose from: {}."
        elif close_matches := _find_close_matches(str(name), names):
            self.suggestions = close_matches
            self.advice_template = "Did you mean: {}?"
        else:
            self.suggestions = names[:_EXAMPLE_NAME_COUNT]
            self.advice_template = f"Choose from: {{}}, … ({len(names):,} in all)."
        super().__init__(t"{self.cause} {self.advice_template.format(format_list(self.suggestions))}")
        self.args = (str(Message(kind)), name, names[:_MAX_LISTED_NAMES])  # pickle calls the constructor with these


def fold_for_matching(text: str) -> str:
    """Remove case and diacritics.

    >>> fold_for_matching("Мёд"), fold_for_matching("Política")
    ('мед', 'politica')
    """
    if text.isascii():
        return text.lower()
    return "".join(char for char in unicodedata.normalize("NFD", text.casefold()) if not unicodedata.combining(char))


def _find_close_matches(name: str, names: list[str]) -> list[str]:
    """Return the `names` that are most similar to `name`, ignoring case and diacritics."""
    names_by_key: dict[str, list[str]] = {}
    for candidate in names:
        names_by_key.setdefault(fold_for_matching(candidate), []).append(candidate)
    keys = difflib.get_close_matches(fold_for_matching(name), names_by_key, n=_MAX_CLOSE_MATCHES, cutoff=0.7)
    return [candidate for key in keys for candidate in names_by_key[key]][:_MAX_CLOSE_MATCHES]


def format_list(items: Iterable[object], max_items: int = _MAX_LISTED_NAMES, max_length: int | None = 60) -> str:
    """Join items for a message, truncating after `max_items`, and each item after `max_length` characters."""
    names = [str(item)[:max_length] for item in items]
    suffix = f", … ({len(names):,} in all)" if len(names) > max_items else ""
    return ", ".join(names[:max_items]) + suffix if names else "none"


def check_minimum(minimum: float, /, **values: float | None) -> None:
    """Raise InputError if a keyword's value is below `minimum`. None passes."""
    for name, value in values.items():
        if value is not None and value < minimum:
            raise InputError(t"{OptionRef(name)} must be at least {minimum:,}, not {value:,}.")


def check_maximum(maximum: float, /, **values: float | None) -> None:
    """Raise InputError if a keyword's value is above `maximum`. None passes."""
    for name, value in values.items():
        if value is not None and value > maximum:
            raise InputError(t"{OptionRef(name)} must be at most {maximum:,}, not {value:,}.")
