"""The design of a collection: the table `[collect]` of assocnet.toml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from assocnet.config.options import Option, Options, as_list
from assocnet.core.errors import InputError

DEFAULT_COLLECTION_STORE = Path("collection.sqlite")
MAX_ANSWERS = 200  # to one stimulus, which is also the default of a timed list
MAX_STIMULI_PER_PERSON = 1_000
_RTL_SCRIPTS = {"adlm", "arab", "aran", "hebr", "mand", "nkoo", "rohg", "samr", "syrc", "thaa", "yezi"}
_RTL_LANGUAGES = {
    *("acm", "aeb", "ajp", "apc", "ar", "arb", "arq", "ars", "ary", "arz"),  # varieties of Arabic
    *("aii", "arc", "azb", "bal", "ckb", "dv", "fa", "glk", "he", "iw", "ks", "lrc", "mzn", "nqo", "pes", "pnb"),
    *("prs", "ps", "rhg", "sd", "sdh", "skr", "syr", "ug", "ur", "yi"),
}


class Question(Options):
    """A question whose answer becomes an attribute."""

    name: Annotated[str, Option("The attribute's name.")]
    text: Annotated[str, Option("The question, as participants see it.")]
    choices: Annotated[tuple[str, ...], Option("The answers to choose from.")] = ()
    kind: Annotated[Literal["text", "number"], Option("What is typed, if there are no choices.")] = "text"
    minimum: Annotated[float | None, Option("The lowest valid number.")] = None
    maximum: Annotated[float | None, Option("The highest valid number.")] = None
    required: Annotated[bool, Option("Whether the question must be answered.")] = False


class Rating(Options):
    """A scale on which a participant rates each of their answers."""

    name: Annotated[str, Option("The answer measure's name.")] = "rating"
    text: Annotated[str, Option("The question, as participants see it.")]
    minimum: Annotated[int, Option("The lowest point.", minimum=-10, maximum=10)] = 1
    maximum: Annotated[int, Option("The highest point.", minimum=-10, maximum=10)] = 5
    low_label: Annotated[str, Option("The label of the lowest point.")] = ""
    high_label: Annotated[str, Option("The label of the highest point.")] = ""


def _create_options[T: Options](options_class: type[T], table: object) -> T:
    if isinstance(table, options_class):
        return table
    if not isinstance(table, Mapping):
        raise InputError(f"A {options_class.__name__.lower()} must be a table of keys and values, not {table!r}.")
    return options_class(**table)


class Design(Options):
    """What each participant is asked, and when the collection ends."""

    store: Annotated[Path, Option("The SQLite file of the answers.")] = DEFAULT_COLLECTION_STORE
    stimuli: Annotated[tuple[str, ...], Option("The stimuli, as participants see them.")] = ()
    stimuli_file: Annotated[Path | None, Option("A file of stimuli, one on each line, in addition to `stimuli`.")] = (
        None
    )
    stimuli_per_person: Annotated[
        int, Option("How many stimuli each person gets, at most.", minimum=1, maximum=MAX_STIMULI_PER_PERSON)
    ] = 18
    answers: Annotated[
        int,
        Option(
            "How many answers a stimulus takes, at most.",
            minimum=1,
            maximum=MAX_ANSWERS,
            default_text=f"3, or {MAX_ANSWERS} in a timed list",
        ),
    ] = 3
    seconds: Annotated[
        int | None, Option("Ask for a timed list, with this many seconds for each stimulus.", minimum=1, maximum=3600)
    ] = None
    practice: Annotated[tuple[str, ...], Option("Stimuli to practise on, whose answers are not stored.")] = ()
    rating: Annotated[
        Rating | None,
        Option("A rating of each answer.", value_type=object, parse=lambda table: _create_options(Rating, table)),
    ] = None
    question: Annotated[
        tuple[Question, ...],
        Option(
            "The questions about the participant, whose answers become attributes.",
            value_type=tuple[object, ...],
            parse=lambda tables: [_create_options(Question, table) for table in as_list(tables)],
        ),
    ] = ()
    consent: Annotated[str, Option("Your own consent text, without which only a preview is served.")] = ""
    instructions: Annotated[
        str, Option("Instructions that replace the standard ones.", default_text="those of the task")
    ] = ""
    language: Annotated[str, Option("The language tag of the pages, such as en or zh-Hant.")] = "en"
    direction: Annotated[
        Literal["ltr", "rtl"] | None, Option("The direction of writing.", default_text="that of the language")
    ] = None
    texts: Annotated[dict[str, str], Option("Replacements for the words that participants see.")] = {}
    quota_attribute: Annotated[str | None, Option("The question within whose answers stimuli are balanced.")] = None
    quotas: Annotated[dict[str, int], Option("The most participants for each answer to that question.")] = {}
    target_count: Annotated[int | None, Option("Close a stimulus at this many respondents.", minimum=1)] = None
    target_reliability: Annotated[
        float | None, Option("Close a stimulus at this split-half reliability.", minimum=0, maximum=1)
    ] = None
    abandon_minutes: Annotated[
        float, Option("After this long a pause, a questionnaire frees its stimuli.", minimum=0)
    ] = 30
    id_parameter: Annotated[str | None, Option("The link's parameter that holds a panel's participant id.")] = None
    completion_code: Annotated[str | None, Option("The code that is shown at the end.")] = None
    redirect: Annotated[str | None, Option("The URL that is opened at the end. {id} is the participant id.")] = None

    def get_direction(self) -> str:
        """Return `direction`, or else that of the script in the language tag, or else that of the language.

        >>> [Design(language=tag).get_direction() for tag in ("en", "ar-EG", "az-Arab", "sd-Deva-IN")]
        ['ltr', 'rtl', 'rtl', 'ltr']
        """
        language, _, subtags = self.language.lower().partition("-")
        script = subtags.partition("-")[0]
        is_right_to_left = script in _RTL_SCRIPTS if len(script) == 4 else language in _RTL_LANGUAGES
        return self.direction or ("rtl" if is_right_to_left else "ltr")

    def describe_task(self) -> dict[str, Any]:
        """Return what a questionnaire keeps from its start, as JSON types."""
        return {
            "stimuli_per_person": self.stimuli_per_person,
            "answers": self.answers,
            "seconds": self.seconds,
            "practice": list(self.practice),
            "rating": self.rating and self.rating.to_dict(),
            "questions": [question.to_dict() for question in self.question],
            "consent": self.consent,
            "instructions": self.instructions,
        }
