"""An error of the embedded engine quotes the user's query, and nothing of its translation."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import assocnet

GENERATED_TEXT = re.compile(r"_assocnet|list_|regexp_|typeof|coalesce|\bln\b|\btrail\b|CASE WHEN|[#@]\d", re.I)
TWO_HOPS = "MATCH (w:Word {text: 'cat'})-[:RESPONSE]->()-[:RESPONSE]->(x)"


@pytest.mark.parametrize(
    ("cypher", "expected_cause"),
    [
        (f"{TWO_HOPS}\nRETURN size(x.text),\n  x.text LIMT 3", "near “LIMT 3”"),
        ("RETURN [1, 2][0] +", "The syntax is invalid"),
        ("MATCH (w:Word) WHERE w.code != 1 RETURN 1", "!="),
        ("MATCH (w:Word) WHERE size(w.text) RETURN 1", "An expression has data type INT64 but expected BOOL"),
        ("MATCH (w:Word) WHERE w.code RETURN 1", "w.code has data type INT64"),
        ("MATCH (w:Word) RETURN sum(sum(size(w.text)))", "nested aggregation"),
        ("MATCH (w:Word) RETURN log(w.text)", "argument types (STRING)"),
        ("MATCH (w:Word) RETURN sqrt(w.text)", "sqrt() does not accept"),
        ("RETURN [1, 2]['a']", "subscript does not accept"),
        (f"{TWO_HOPS} RETURN size(x.absent)", "property absent for x"),
        ("MATCH ()-[:RESPONSE {absent: 1}]->()-[:RESPONSE]->() RETURN 1", "absent for an unnamed node or edge"),
        ("RETURN size('a') / 0", "Divide by zero"),
    ],
)
def test_error_names_the_cause_and_quotes_the_typed_query(cypher, expected_cause, demo):
    with pytest.raises(assocnet.InputError) as error:
        demo.query(cypher)
    cause, _, quoted_query = str(error.value).partition("\nQuery: ")
    assert quoted_query == cypher
    assert expected_cause in cause
    assert not GENERATED_TEXT.search(cause)


TEMPLATES = [
    "size(%s)",
    "log(%s)",
    "sum(%s)",
    "%s[0]",
    "%s[1..]",
    "%s + w.text",
    "left(%s, 1)",
    "NOT %s",
    "%s.a",
    "%s,,",
]


@pytest.mark.slow
@given(st.sampled_from(["w", "w.text", "w.code", "[1]", "absent"]), st.lists(st.sampled_from(TEMPLATES), max_size=3))
def test_no_error_contains_generated_text(demo, expression, templates):
    for template in templates:
        expression = template % expression
    with pytest.raises(assocnet.InputError) as error:
        demo.query(f"{TWO_HOPS} RETURN {expression} AS y, w.absent")
    assert not GENERATED_TEXT.search(str(error.value))
