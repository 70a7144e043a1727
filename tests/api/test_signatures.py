"""The Python interface agrees with the option models, and validates every argument."""

import inspect
from annotationlib import Format

import pytest

import assocnet
from assocnet.config.options import REQUIRED
from scripts.write_reference import get_members, list_result_classes

CLASSES = [assocnet.Network, assocnet.Corpus, assocnet.Cloze, *list_result_classes()]
FUNCTIONS = {
    function.__qualname__: function
    for function in [
        *(getattr(assocnet, name) for name in assocnet.__all__ if name.islower()),
        *(member for owner in CLASSES for member in get_members(owner).values()),
    ]
    if hasattr(function, "option_models")
}
NETWORK_METHODS = [
    name for name, member in get_members(assocnet.Network).items() if name[0] != "_" and callable(member)
]
REQUIRED_ARGUMENTS = {"path": "a.csv", "benchmarks": "a.csv", "by": "gender", "query": "hubs", "difference": 0.1}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_signature_has_each_field_with_its_default(name):
    parameters = inspect.signature(inspect.unwrap(FUNCTIONS[name]), annotation_format=Format.STRING).parameters
    for model in FUNCTIONS[name].option_models:
        for field in model.get_fields().values():
            parameter = parameters[field.name]
            if parameter.kind is not parameter.VAR_POSITIONAL and field.name not in ("files", "texts"):
                assert parameter.default == (parameter.empty if field.default is REQUIRED else field.default), (
                    field.name
                )
    assert [parameter for parameter in parameters if f"\n{parameter}\n" not in FUNCTIONS[name].__doc__] in (
        [],
        ["self"],
    )


@pytest.mark.parametrize("name", NETWORK_METHODS)
def test_network_rejects_unknown_keywords_and_wrong_types(name, demo):
    method = getattr(demo, name)
    fields = [field for model in method.option_models for field in model.get_fields().values()]
    if name in ("where", "query"):  # their keywords are attributes and query parameters
        with pytest.raises(assocnet.InputError, match="meassure"):
            method(*(["hubs"] if name == "query" else []), meassure="x")
        return
    with pytest.raises(assocnet.InputError, match=r"Unknown keyword .* 'meassure'"):
        method(meassure="x")
    keyword_fields = [field for field in fields if not (field.name == "words" and field.is_repeatable)]
    required = {f.name: REQUIRED_ARGUMENTS.get(f.name, "doctor") for f in keyword_fields if f.default is REQUIRED}
    for field in keyword_fields:
        if field.value_type is not object:
            with pytest.raises(assocnet.InputError, match=f"`{field.name}=` must be"):
                method(**required | {field.name: object()})


def test_invalid_choice_lists_the_valid_values(demo):
    with pytest.raises(assocnet.InputError, match="`linkage=` must be one of 'average', 'pooled', not 'nonsense'"):
        demo.siblings("trout", linkage="nonsense")


def test_missing_and_surplus_arguments_show_the_parameters(demo):
    for arguments in [("trout",), ("trout", "exam", True, 4)]:
        with pytest.raises(assocnet.InputError, match=r"path\(source, target, undirected\)"):
            demo.path(*arguments)
