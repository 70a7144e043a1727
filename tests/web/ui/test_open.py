"""The step Open, through HTTP."""

import html
import io
import json
import re
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import assocnet
from assocnet.config.reading import ReadOptions
from assocnet.loaders.layouts.columns import Header
from assocnet.simulated.survey import simulate_survey
from assocnet.web.ui.new_files import create_safe_name
from assocnet.web.ui.opening import option_fields
from assocnet.web.ui.opening.previews import get_preview, read_dataset
from assocnet.web.ui.opening.roles import Role, assign_role, find_option_roles
from tests.web.ui.driver import open_client

CASES = Path(__file__).parents[2] / "cases"
PAIRS = "id,cue,response\n1,cat,dog\n1,sun,hot\n2,cat,fur\n2,sun,sky\n3,cat,dog\n3,sun,day\n"
SURVEY = simulate_survey(30).rename(columns={"location": "P2"}).to_csv(index=False)
ANSWER_LABELS = [f"Q1_{number}" for number in range(1, 6)]


@pytest.fixture
def client(tmp_path):
    with open_client(tmp_path) as client:
        yield client


def upload_file(client, name, content, **fields):
    content = content.encode() if isinstance(content, str) else content
    return client.submit_form("/open/files", upload=(io.BytesIO(content), name), **fields)


def read_preview(client, dataset=None):
    get_preview(client.study, read_dataset(client.study, dataset))
    client.wait_for_jobs()
    return get_preview(client.study, read_dataset(client.study, dataset))


def read_page(client):
    read_preview(client)
    response = client.get("/open")
    assert response.status_code == 200
    return response.text


def set_role(client, labels, kind="", name="", **fields):
    sheet = read_preview(client, fields.get("dataset")).tables[0].sheet_names[0]
    return client.submit_form(
        "/open/role", sheet=sheet, column=[*map(json.dumps, labels)], kind=kind, name=name, **fields
    )


def click_choice(client, label):
    pattern = rf'name="action" value="(\w+)">\s*<button [^>]* value="([^"]*)">{re.escape(label)}<'
    action, values = re.search(pattern, read_page(client)).groups()
    assert client.submit_form("/open/choice", action=action, values=html.unescape(values)).status_code == 200


def read_settings():
    return tomllib.loads(Path("assocnet.toml").read_text())


def get_sizes(client, dataset=None):
    preview = read_preview(client, dataset)
    assert preview.question is None
    return preview.overview.sizes["respondents"], preview.overview.sizes["answers"]


def test_typed_names_give_roles_and_the_totals_of_inspect(client):
    upload_file(client, "survey.csv", SURVEY)
    preview = read_preview(client)
    assert [family.title for family in preview.tables[0].families] == ["respondent", "P2", "Q1_1…Q1_5"]
    assert "found no stimulus column" in preview.question.text
    set_role(client, ["P2"], name="Home town")
    assert read_preview(client).tables[0].roles[1] == Role("attribute", "home_town")
    set_role(client, ANSWER_LABELS, name="city")
    assert read_settings() == {"inputs": ["data/survey.csv"], "wide": ["city=Q1_*"], "attribute": {"home_town": "P2"}}
    assert get_sizes(client) == (30, assocnet.inspect().set_index("item")["value"]["answers"]) == (30, 150)
    set_role(client, ["Q1_5"], "ignore")
    assert get_sizes(client) == (30, 120)


def test_page_has_no_totals_until_the_new_options_are_read(client):
    upload_file(client, "pairs.csv", PAIRS)
    assert 'class="tiles"' in read_page(client)
    blocker = client.study.jobs.submit_job("blocker", "Blocking", lambda job: job.ended.wait(30))
    page = client.submit_form("/open/role", sheet="data/pairs.csv", column='"id"', kind="attribute", name="wave").text
    blocker.ended.set()
    assert 'class="tiles"' not in page
    assert "data-job" in page
    assert 'value="wave"' in page


@pytest.mark.slow
def test_changed_input_is_read_again(client):
    upload_file(client, "pairs.csv", PAIRS)
    assert get_sizes(client) == (3, 6)
    Path("data/pairs.csv").write_text(PAIRS + "4,cat,milk\n")
    assert get_sizes(client) == (4, 7)


def test_upload_never_overwrites_and_reuses_an_equal_file(client):
    upload_file(client, "../Ответы.csv", PAIRS)
    upload_file(client, "copy.csv", PAIRS)
    upload_file(client, "ответы.csv", PAIRS.replace("dog", "pet"))
    assert read_settings()["inputs"] == ["data/Ответы.csv", "data/ответы-2.csv"]
    client.submit_form("/open/remove", file="inputs:data/Ответы.csv")
    assert read_settings()["inputs"] == ["data/ответы-2.csv"]
    assert Path("data/Ответы.csv").read_text() == PAIRS
    client.submit_form("/open/files", existing="data/Ответы.csv")
    assert len(read_settings()["inputs"]) == 2


@pytest.mark.slow
@settings(max_examples=50, derandomize=True)
@given(st.text())
def test_safe_name_is_one_visible_component_and_no_pattern(name):
    safe_name = create_safe_name(name)
    assert re.fullmatch(r'[^./\\:*?"<>|\[\0][^/\\:*?"<>|\[\0]*', safe_name)
    assert len(safe_name.encode()) <= 255


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("files", {"existing": "../outside.csv"}),
        ("files", {"existing": "assocnet.toml"}),
        ("choice", {"values": '{"respondents": "../outside.csv"}'}),
        ("choice", {"values": '{"header": "maybe"}'}),
        ("options", {"language": "english"}),
        ("options", {"positions": "0"}),
        ("role", {"sheet": "data/pairs.csv", "column": '"id"', "kind": "attribute", "name": "1st"}),
        ("role", {"sheet": "data/pairs.csv", "column": '"absent"', "kind": "ignore"}),
        ("demo", {"demo": "survey"}),
    ],
)
def test_invalid_edit_changes_nothing(client, path, fields):
    upload_file(client, "pairs.csv", PAIRS)
    expected = Path("assocnet.toml").read_text()
    assert client.submit_form(f"/open/{path}", **fields).status_code == 400
    assert Path("assocnet.toml").read_text() == expected


def test_edit_of_a_stale_page_is_refused(client):
    upload_file(client, "pairs.csv", PAIRS)
    revision = client.study.read_revision()
    client.submit_form("/open/options", language="en")
    assert client.submit_form("/open/options", revision, language="de").status_code == 409
    assert read_settings()["language"] == "en"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "steps", "expected"),
    [
        ("subj_order.csv", [(["CODE"], "", "tree")], (3, 8)),
        ("anthropac.txt", [{"constant_stimulus": "tree"}], (2, 5)),
        ("headerless_lists.csv", [{"constant_stimulus": "arbre"}], (4, 12)),
        ("two_lists.csv", ["The names of the answer columns are the stimuli"], (3, 11)),
        ("two_lists.csv", [(["likes"], "wide", "good"), (["dislikes"], "wide", "bad")], (3, 11)),
        ("column_per_person.csv", [(["P1", "P2", "P3"], "respondent_columns"), {"constant_stimulus": "x"}], (3, 9)),
    ],
)
def test_ambiguous_case_is_settled_on_the_page(client, name, steps, expected):
    upload_file(client, name, (CASES / name).read_bytes())
    for step in steps:
        if isinstance(step, str):
            click_choice(client, step)
        elif isinstance(step, dict):
            assert 'id="choice-' in read_page(client)
            client.submit_form("/open/choice", **step)
        else:
            assert set_role(client, *step).status_code == 200
    assert get_sizes(client) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("label", "expected"), [("Separate them", [","]), ("Each cell is one answer", [""])])
def test_each_suggested_value_is_a_button(client, label, expected):
    upload_file(client, "lists.csv", (CASES / "stimulus_shown_twice.csv").read_bytes())
    click_choice(client, label)
    assert read_settings()["split"] == expected
    assert read_preview(client).overview


def test_option_that_matches_no_column_can_be_removed(client):
    Path("pairs.csv").write_text(PAIRS)
    Path("assocnet.toml").write_text('inputs = "pairs.csv"\nignore = ["absent", "id"]\n')
    click_choice(client, "Remove absent from “Ignored columns”")
    assert read_settings()["ignore"] == ["id"]


@pytest.mark.slow
def test_sheets_of_a_workbook_are_chosen_by_title(client):
    with pd.ExcelWriter(buffer := io.BytesIO(), engine="xlsxwriter") as writer:
        for title, row_count in (("pilot", 4), ("main", 6)):
            pd.read_csv(io.StringIO(PAIRS)).head(row_count).to_excel(writer, sheet_name=title, index=False)
    upload_file(client, "book.xlsx", buffer.getvalue())
    assert 'id="choice-1sheet-2" value="main"' in read_page(client)
    client.submit_form("/open/choice", sheet=["", "main"])
    assert get_sizes(client) == (3, 6)


@pytest.mark.slow
def test_second_data_set_keeps_the_options_withdrawals_and_comments_of_the_first(client):
    Path("survey.csv").write_text(SURVEY)
    Path("assocnet.toml").write_text(
        '# My study\ninputs = "survey.csv"\nwide = ["city=Q1_*"] # the prompt\nlanguage = "en"\nexclude = ["1"]\n'
        '[attribute]\nhome = "P2"\n\n[[analysis]]\ncommand = "status"\noutput = "status.csv"\n'
    )
    upload_file(client, "pairs.csv", PAIRS, purpose="dataset")
    upload_file(client, "more.csv", PAIRS.replace("dog", "pet"), purpose="dataset", dataset_name="third")
    assert set_role(client, ["id"], "respondent", dataset="pairs").status_code == 200
    values = read_settings()
    assert values.keys() == {"language", "dataset", "analysis"}
    assert values["dataset"]["pairs"] == {"inputs": ["data/pairs.csv"], "respondent": "id"}
    assert re.findall("# .*", Path("assocnet.toml").read_text()) == ["# My study", "# the prompt"]
    assert [get_sizes(client, name) for name in ("survey", "pairs", "third")] == [(29, 145), (3, 6), (3, 6)]
    client.submit_form("/open/remove", dataset="third", file="inputs:data/more.csv")
    assert assocnet.inspect().set_index("item")["value"]["answers"] == 151


def test_side_tables_are_added_and_stay_out_of_an_input_pattern(client):
    Path("data").mkdir()
    Path("data/pairs.csv").write_text(PAIRS)
    Path("assocnet.toml").write_text('inputs = ["data/*.csv"]\n')
    upload_file(client, "people.csv", "id,Q7\n1,left\n2,right\n3,left\n", purpose="respondents")
    assert read_preview(client).tables[1].is_respondent_table
    client.submit_form("/open/role", sheet="uploads/people.csv", column='"Q7"', name="party")
    assert ("party (text)", "left, right") in read_preview(client).overview.examples
    upload_file(client, "ratings.csv", "word,V,A\ndog,7,4\nhot,5,6\n", purpose="word_table")
    assert "dog 7, hot 5" in read_page(client)
    client.submit_form("/open/word-columns", column="V", **{"name:V": "valence"})
    assert read_settings()["word_property"] == {"valence": "V"}
    client.submit_form("/open/remove", file="word_table:uploads/ratings.csv")
    client.submit_form("/open/remove", file="respondents:uploads/people.csv")
    assert read_settings().keys() == {"inputs", "attribute"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expected"), [("survey", (300, 1500)), pytest.param("network", (600, 24_000), marks=pytest.mark.slow)]
)
def test_demo_is_labelled_and_is_replaced_by_real_answers(client, name, expected):
    client.submit_form("/open/demo", demo=name)
    assert "This study is simulated" in read_page(client)
    assert get_sizes(client) == expected
    assert client.study.read_plan().has_inputs
    upload_file(client, "pairs.csv", PAIRS)
    assert read_settings() == {"inputs": ["data/pairs.csv"]}


def test_question_text_is_shown_and_users_text_stays_text(client):
    rows = ["StartDate,ResponseId,Q1,<b>", 'Start Date,Response ID,"Which party, if any?",<script>x</script>']
    upload_file(client, "export.csv", "\n".join([*rows, "1,R_1,<i>left,a", "2,R_2,right,b"]))
    page = read_page(client)
    assert "Which party, if any?" in page
    assert "&lt;i&gt;left" in page
    assert not re.search("<script>|<i>|<b><b", page.replace("<b><bdi>", ""))


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.text()))
def test_field_text_round_trips(items):
    assert option_fields.parse_value(option_fields.FIELDS["split"], option_fields.format_value(items)) == tuple(items)


@pytest.mark.slow
@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sets(st.integers(0, 6), min_size=1).map(sorted),
            st.sampled_from([Role(), Role("ignore"), Role("wide", "a=b"), Role("wide", "sun")]),
        ),
        max_size=5,
    )
)
def test_role_change_leaves_the_other_columns_alone(edits):
    header = Header("", 0, ["Q_1", "Q_2", "Q_10", "q_1", "x=y", "x*", "xy"])
    options, expected = ReadOptions(), [Role()] * 7
    for indices, role in edits:
        options = options.replace(**assign_role(options, header, expected, indices, role))
        expected = [role if index in indices else old_role for index, old_role in enumerate(expected)]
        assert find_option_roles(header, options) == {index: item for index, item in enumerate(expected) if item.kind}
