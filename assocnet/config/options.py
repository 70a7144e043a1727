"""The base class of all option models.

An option is declared once, as an annotated field or parameter with a type, a default, bounds and a help text. The
command line, the settings file, the docstrings of the Python interface and the reference pages are derived from it.

>>> class ExampleOptions(Options):
...     top: Annotated[int, Option("Maximum number of rows.", minimum=1)] = 20
>>> ExampleOptions(top=0)
Traceback (most recent call last):
assocnet.core.errors.InputError: `top=` must be at least 1, not 0.
"""

import functools
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from types import NoneType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Self,
    TypeAliasType,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
    override,
)
lazy import copy

from assocnet.core.errors import InputError, UnknownNameError, check_maximum, check_minimum
from assocnet.core.files import PathLike, Patterns, expand_home
from assocnet.core.messages import OptionRef

REQUIRED: Any = object()
# The default of a field with a `build_setting`. It is replaced before an analysis runs, so the field's type omits None.
FROM_BUILD: Any = None
type FromBuild = Any  # in such a type, lets a caller pass None

_TYPE_DESCRIPTIONS = {bool: "True or False", int: "an integer", float: "a number", str: "a string", Path: "a path"}


# What a value names. A form offers the study's own names of that kind.
type Referent = Literal[
    "attribute", "group", "stimulus", "word", "property", "dataset", "model", "text_model", "score", "query"
]


class Option(NamedTuple):
    """The metadata of a field."""

    help: str
    minimum: float | None = None
    maximum: float | None = None
    parse: Callable[[Any], Any] | None = None  # converts a shorthand to the field's type
    value_type: Any = None  # the type after parsing, if the annotation does not give it; `object` accepts any value
    build_setting: str | None = None  # the setting of the graph's build that is the default
    default_text: str | None = None  # describes a default that depends on the data
    metavar: str | None = None
    is_output: bool = False  # names a file to write, so the analysis runs under the disclosure control of files
    extensions: tuple[str, ...] = ()  # of an output file, if only these select it among an entry's outputs
    is_command_option: bool = True  # if false, only Python has the option
    is_page_option: bool = True  # if false, no request may set it: it names a database or a host, or it writes
    refers_to: Referent | None = None
    may_be_path: bool = False  # a string that can name a file or a directory to read
    is_positional: bool = False  # on the command line
    is_variadic: bool = False  # on the command line, also takes the words that follow
    is_negatable: bool = False  # has a negative form on the command line although its default is False
    command_name: str | None = None  # replaces the field name on the command line
    command_default: object = None  # replaces the default on the command line


class Field(NamedTuple):
    """A declared option. `value_type` is the type of its value or, if `is_repeatable`, of each item."""

    name: str
    value_type: Any
    is_repeatable: bool
    is_nullable: bool
    default: Any
    option: Option

    @property
    def command_name(self) -> str:
        return self.option.command_name or self.name

    @property
    def refers_to(self) -> Referent | None:
        return "attribute" if self.option.metavar == "ATTRIBUTE" else self.option.refers_to

    @property
    def may_name_files(self) -> bool:
        """Whether a value can be a path or a pattern."""
        return self.value_type in (Path, object) or self.option.may_be_path

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.value_type) if get_origin(self.value_type) is Literal else ()

    @property
    def default_text(self) -> str | None:
        """The default as documentation shows it, or None if there is nothing to show."""
        if self.option.build_setting:
            return f"the build's {self.option.build_setting}"
        if self.option.default_text or self.default is False or self.default in (None, REQUIRED, (), {}):
            return self.option.default_text
        return ", ".join(self.default) if self.is_repeatable else str(self.default)

    def validate(self, value: object) -> Any:
        """Return `value` converted to the field's type, or raise InputError."""
        if value is None and self.is_nullable:
            return None
        try:
            parsed = self.option.parse(value) if self.option.parse else value
            if self.is_repeatable:
                return tuple(self._check_bounds(convert_value(item, self.value_type)) for item in as_list(parsed))
            return self._check_bounds(convert_value(parsed, self.value_type))
        except InputError:
            raise
        except TypeError, ValueError:
            expected = _describe_type(self.value_type) + (", or a list of those" if self.is_repeatable else "")
            raise InputError(t"{OptionRef(self.name)} must be {expected}, not {value!r:.200}.") from None

    def _check_bounds[T](self, value: T) -> T:
        if isinstance(value, int | float) and self.option.minimum is not None:
            check_minimum(self.option.minimum, **{self.name: value})
        if isinstance(value, int | float) and self.option.maximum is not None:
            check_maximum(self.option.maximum, **{self.name: value})
        return value


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Options:
    """An immutable, validated set of option values."""

    def __init__(self, /, **values: object) -> None:
        self._set_values({name: field.default for name, field in self.get_fields().items()} | values)

    @classmethod
    @functools.cache
    def get_fields(cls) -> dict[str, Field]:
        """Return the fields by name, those of base classes first."""
        annotations = {name: item for base in cls.__mro__[-2::-1] for name, item in base.__annotations__.items()}
        return {name: create_field(name, item, getattr(cls, name, REQUIRED)) for name, item in annotations.items()}

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, object]) -> Self:
        """Create options from those items of a mapping that are fields."""
        return cls(**{name: arguments[name] for name in cls.get_fields() if name in arguments})

    @property
    def has_output_file(self) -> bool:
        """Whether a field names a file to write."""
        return any(field.option.is_output and getattr(self, name) for name, field in self.get_fields().items())

    def replace(self, **changes: object) -> Self:
        """Return a copy with some values changed."""
        options = copy.copy(self)
        options._set_values(changes)
        return options

    def with_build_settings(self, settings: Mapping[str, Any]) -> Self:
        """Return a copy in which each unset field with a `build_setting` has that setting's value."""
        inherited = {name: field.option.build_setting for name, field in self.get_fields().items()}
        return self.replace(
            **{name: settings.get(key) for name, key in inherited.items() if key and getattr(self, name) is None}
        )

    def to_dict(self, format_path: Callable[[Path], str] = str) -> dict[str, Any]:
        """Return the values as JSON types."""
        return {name: _to_json(getattr(self, name), format_path) for name in self.get_fields()}

    def _set_values(self, values: Mapping[str, object]) -> None:
        fields = self.get_fields()
        for name, value in values.items():
            if name not in fields:
                raise UnknownNameError("option", name, fields)
            if value is REQUIRED:
                raise InputError(t"{OptionRef(name)} is required. {fields[name].option.help}")
            vars(self)[name] = fields[name].validate(value)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable; use replace({name}=...).")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class Arguments(Options):
    """The arguments of a call. `declaration.Declaration` derives a subclass from a function's signature."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"{type(self).__name__} has no option {name}.")

    @override
    def to_dict(self, format_path: Callable[[Path], str] = str) -> dict[str, Any]:
        """Data that was passed in memory, such as a table, is None."""
        fields = self.get_fields().values()
        data = {
            field.name: getattr(self, field.name)
            for field in fields
            if field.value_type is object and not field.is_repeatable
        }
        texts = {
            name: os.fspath(value) if isinstance(value, str | os.PathLike) else None for name, value in data.items()
        }
        return {name: _to_json(value, format_path) for name, value in (vars(self) | texts).items()}


def as_list(value: object) -> list[Any]:
    """Return the items of an iterable, or a scalar as a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else [value]


def split_commas(value: object) -> list[str]:
    """Parse `a,b` or `["a", "b,c"]` into a flat list."""
    return [part.strip() for item in as_list(value) for part in str.split(item, ",") if part.strip()]


def split_assignments(option_name: str, items: Iterable[str]) -> list[tuple[str, str]]:
    """Split each `NAME=VALUE` at its first equals sign."""
    assignments = []
    for item in items:
        name, separator, value = str.partition(item, "=")
        if not separator:
            raise InputError(t"{OptionRef(option_name)} takes NAME=VALUE, not {item!r}.")
        assignments.append((name.strip(), value))
    return assignments


def _resolve_alias(annotation: Any) -> Any:
    if annotation is PathLike or annotation is Patterns:
        return Path if annotation is PathLike else Sequence[Path]
    return _resolve_alias(annotation.__value__) if isinstance(annotation, TypeAliasType) else annotation


def split_annotation(annotation: Any) -> tuple[Any, Option]:
    """Return the two parts of `Annotated[type, Option(...)]`."""
    if get_origin(annotation := _resolve_alias(annotation)) is not Annotated:
        raise TypeError(f"An option must be annotated as Annotated[type, Option(...)], not as {annotation}.")
    return get_args(annotation)[0], get_args(annotation)[1]


def create_field(name: str, annotation: Any, default: object) -> Field:
    """Return the field of an annotation. Of a union of an item and a collection, the collection applies."""
    declared_type, option = split_annotation(annotation)
    value_type = option.value_type or declared_type
    members = [*map(_resolve_alias, get_args(value_type) if get_origin(value_type) is Union else [value_type])]
    collections = [member for member in members if get_origin(member) in (tuple, Sequence, Iterable)]
    value_type = _resolve_alias(get_args(collections[0])[0]) if collections else members[0]
    return Field(name, value_type, bool(collections), NoneType in members or default is None, default, option)


def convert_value(value: object, value_type: Any) -> Any:
    """Return `value` as `value_type`, or raise TypeError. A number is accepted where a string is expected."""
    if value_type in (object, Any):
        return value
    if not isinstance(value, Iterable) and hasattr(value, "item"):
        value = value.item()  # a NumPy scalar
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    match value:
        case bool() if value_type is bool:
            return value
        case Integral() if value_type is int and is_number:
            return int(value)
        case Real() if value_type is float and is_number and not math.isnan(value):
            return float(value)
        case _ if value_type is str and (is_number or isinstance(value, str)):
            return str(value)
        case str() | os.PathLike() if value_type is Path:
            return expand_home(value)
        case str() if get_origin(value_type) is Literal and value in get_args(value_type):
            return value
        case Mapping() if get_origin(value_type) is dict:
            key_type, item_type = get_args(value_type)
            return {convert_value(key, key_type): convert_value(item, item_type) for key, item in value.items()}
    raise TypeError(value_type)


def _describe_type(value_type: Any) -> str:
    if get_origin(value_type) is Literal:
        return "one of " + ", ".join(map(repr, get_args(value_type)))
    return _TYPE_DESCRIPTIONS.get(value_type, f"a {value_type}")


def _to_json(value: object, format_path: Callable[[Path], str]) -> Any:
    match value:
        case tuple() | list():
            return [_to_json(item, format_path) for item in value]
        case dict():
            return {key: _to_json(item, format_path) for key, item in value.items()}
        case Path():
            return format_path(value)
    return value if isinstance(value, str | int | float | None) else str(value)
