"""Column roles of long and aggregated tables, checked against the values. All data is simulated."""

import numpy as np
import pandas as pd
import pytest

from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.loaders.study import load_study
from tests.helpers import read_answers, write_file

WORDS = [first + second for first in ("ba", "ke", "lo", "mu", "ri", "so") for second in ("dan", "fel", "gor", "pin")]
WEIGHTS = 1 / np.arange(1, 25) ** 1.5
RANDOM = np.random.default_rng(0)
ANSWERS = pd.DataFrame(
    [
        (person, cue, f"{cue[::-1]}{word}", position)
        for person in range(1, 31)
        for cue in RANDOM.permutation(["river", "lamp", "cat", "sun"])
        for position, word in enumerate(RANDOM.choice(WORDS, 3, replace=False, p=WEIGHTS / WEIGHTS.sum()), 1)
    ],
    columns=["participant", "cue", "response", "position"],
)
PAIRS = ANSWERS.groupby(["cue", "response"]).size().reset_index(name="count")
ROW_COUNT = len(ANSWERS)
CODES = "A" + (ANSWERS["participant"] * 7919).astype(str)
MEASUREMENTS = {
    "latenz": RANDOM.integers(400, 4000, ROW_COUNT),
    "liking": RANDOM.integers(1, 6, ROW_COUNT),
    "durchgang": np.arange(ROW_COUNT) // 3 % 4 + 1,
    "years": 20 + ANSWERS["participant"] % 7,
    "similarity": RANDOM.random(ROW_COUNT).round(2),
    "arm": np.where(ANSWERS["participant"] % 2, "control", "primed"),
    "typed": ANSWERS["response"].str.upper(),
}


def load_table(table, **options):
    source = write_file("a.csv", table) if isinstance(table, str) else table
    return load_study([source], ReadOptions(**options))


def count_answers(table, **options):
    return load_table(table, **options).counts.answers.sum()


def get_forward(study, stimulus, reaction):
    row, column = study.counts.words.get_indexer([stimulus, reaction])
    return study.counts.matrix[row, column] / study.counts.denominator[row]


def read_positions(table, **options):
    return read_answers(table, columns="respondent stimulus position reaction", **options)


@pytest.mark.parametrize("name", ["weight", "wt", "Anzahl", "n_people", "k", "value", "N", "freq", "participant_count"])
def test_weight_is_found_under_any_name(name):
    table = PAIRS.rename(columns={"count": name}).assign(share=PAIRS["count"] / 90, row=range(len(PAIRS)))
    assert count_answers(table) == ROW_COUNT


@pytest.mark.parametrize(
    ("content", "expected_count"),
    [
        ("source,target,weight\nriver,water,40\nriver,boat,7\nlamp,light,31\nlamp,desk,2\n", 80),
        ("src,tgt,wt\na,also,50\na,an,26\n", 76),
        ("from,to,weight,model\na,b,5,x\na,c,2,x\na,b,4,y\na,d,1,y\n", 12),
        ("id,cue,response,count\n1,cat,dog,5\n2,cat,fur,3\n", 8),
        ("id,cue,response,frequency,gender\n1,cat,dog,5200,f\n2,cat,dog,5200,m\n3,cat,whisker,12,f\n", 3),
        ("subject,cue,response,n\n1,cat,dog,40\n2,cat,fur,40\n", 2),
        ("worker_id,cue,response,freq\nw1,cat,dog,900\nw2,cat,fur,12\n", 2),
        ("cue,response,n\ncat,dog,2\ncat,dog,2\ncat,fur,1\n", 3),
        ("cue,response,frequency\ncat,dog,high\ncat,fur,low\n", 2),
        ("cue,response,frequency,wt\ncat,dog,90,3\nbone,dog,90,2\ncat,fur,14,1\ncoat,fur,14,4\n", 10),
        ("cue,response,rt,rating\ncat,dog,900,3\nsun,moon,1200,5\n", 2),
        ('"","cue","response"\n"4","cat","dog"\n"17","sun","moon"\n', 2),
        ('"cue","response","count"\n"1","cat","dog",4\n"2","sun","moon",3\n', 7),
    ],
)
def test_counts_are_decided_by_values(content, expected_count):
    assert count_answers(content) == expected_count


@pytest.mark.parametrize(
    ("content", "base_options", "suggestions"),
    [
        ("cue,response,k\ncat,dog,9\ncat,fur,4\n", {}, [("count", "k", 13), ("ignore", ["k"], 2)]),
        ("cat,dog,9\ncat,fur,4\n", {"header": False}, [("count", "3", 13), ("ignore", ["3"], 2)]),
        ("cue,response,strength\ncat,dog,0.7\ncat,fur,0.3\n", {}, [("ignore", ["strength"], 2)]),
        ("id,cue,response,freq,sex\n1,a,b,9,f\n2,a,c,4,f\n", {}, [("count", "freq", 13), ("respondent", "id", 2)]),
        ("cue,response,share\ncat,dog,70%\ncat,fur,30%\n", {}, [("ignore", ["share"], 2)]),
        ("cue,response,freq\ncat,dog,4.251\ncat,fur,2.125\n", {}, [("ignore", ["freq"], 2)]),
        ("cue,response,n\ncat,dog,1\ncat,fur,2\ncat,fur,1\ncat,dog,2\n", {}, [("ignore", ["n"], 4)]),
        ("cue,response,freq\ncat,dog,0.7\ncat,fur,0.3\n", {}, [("ignore", ["freq"], 2)]),
        ("cue,response,fsg,N\ncat,dog,0.6,50\ncat,fur,0.3,50\ncat,pet,0.1,50\n", {}, [("ignore", ["fsg"], 3)]),
        (
            "cue,response,freq\ncat,dog,50\ncat,dog,50\ncat,fur,7\n",
            {},
            [("count", "freq", 107), ("ignore", ["freq"], 3)],
        ),
        (
            "cue,response,count,total\ncat,dog,6,10\ncat,fur,2,10\n",
            {},
            [("asked", "total", 8), ("ignore", ["total"], 8)],
        ),
        ("cue,response,count,asked\ncat,dog,6,10\ncat,fur,4,10\ncat,dog,9,10\n", {}, [("ignore", ["asked"], 19)]),
        (
            "who,cue,response\nx,cat,dog\nx,sun,moon\ny,cat,dog\ny,sun,hot\n",
            {},
            [("respondent", "who", 4), ("ignore", ["who"], 4)],
        ),
        (
            "subject,cue,response,other\n1,cat,dog,fur\n2,cat,fur,milk\n3,cat,pet,dog\n",
            {},
            [("reaction", ["response", "other"], 6), ("ignore", ["other"], 3)],
        ),
        (
            "subject,cue,response,alt_resp\n1,cat,dog,fur\n2,cat,pet,milk\n",
            {},
            [("reaction", ["response", "alt_resp"], 4), ("ignore", ["alt_resp"], 2)],
        ),
        (
            "subject,cue,response,k\n1,cat,dog,2\n1,cat,fur,1\n2,cat,pet,1\n2,cat,dog,2\n",
            {"positions": 1},
            [("position", "k", 2), ("ignore", ["k"], 2)],
        ),
    ],
)
def test_ambiguous_column_is_an_error_whose_suggestions_work(content, base_options, suggestions):
    with pytest.raises(InputError) as error:
        load_table(content, **base_options)
    for name, value, expected_count in suggestions:
        assert f"`{name}={value!r}`" in str(error.value)
        assert count_answers(content, **base_options, **{name: value}) == expected_count


@pytest.mark.parametrize("dropped_columns", [[], ["position"], ["participant", "position"]])
def test_measurements_get_no_role(dropped_columns):
    table = ANSWERS.drop(columns=dropped_columns)
    columns = "stimulus reaction position"
    assert read_answers(table.assign(**MEASUREMENTS), columns=columns) == read_answers(table, columns=columns)


@pytest.mark.parametrize("name", ["worker_id", "VP", "Ps.number", "kennung"])
@pytest.mark.parametrize("sort_column", ["participant", "cue"])
@pytest.mark.parametrize("ids", [CODES, ANSWERS["participant"]], ids=["codes", "integers"])
@pytest.mark.slow
def test_respondent_is_found_under_any_name(name, sort_column, ids):
    table = ANSWERS.assign(**{name: ids}, **MEASUREMENTS).sort_values(sort_column, kind="stable")
    table = table.drop(columns=["participant", "position"]).assign(id=range(1, ROW_COUNT + 1))
    assert read_positions(table) == read_positions(ANSWERS.assign(participant=ids))


def test_row_number_named_id_is_not_a_respondent():
    table = ANSWERS[["cue", "response"]].assign(id=range(1, ROW_COUNT + 1))
    assert load_table(table).responses.answers["respondent"].isna().all()
    assert load_table(table, respondent="id").responses.respondent_count == ROW_COUNT


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("response_order", ANSWERS["position"]),
        ("Antwort.Nr", ANSWERS["position"] - 1),
        ("slot", "R" + ANSWERS["position"].astype(str)),
        ("name", "answer_" + ANSWERS["position"].astype(str)),
        ("kolejnosc", ANSWERS["position"]),
        ("trial_index", np.arange(ROW_COUNT) % 12 + 4),
    ],
)
def test_order_column_overrides_the_row_order(name, values):
    table = ANSWERS.drop(columns="position").assign(**{name: values}, **MEASUREMENTS).sample(frac=1, random_state=0)
    assert read_positions(table) == read_positions(ANSWERS)


@pytest.mark.parametrize("values", [["left", "right"] * 60, np.arange(120) % 4 + 1])
def test_column_named_position_must_number_the_answers(values):
    table = ANSWERS[ANSWERS["position"] == 1].assign(position=values)
    assert count_answers(table, positions=1) == 120


def test_positions_restart_in_a_repeated_list():
    table = pd.concat([ANSWERS.assign(listnum=number) for number in (4, 9)]).drop(columns="position")
    assert read_positions(table) == sorted(2 * read_positions(ANSWERS))


@pytest.mark.parametrize(
    ("rows", "expected_forward"),
    [
        ("cat,dog,60,100,first\ncat,mouse,40,100,first\ncat,dog,35,100,second\ncat,fur,65,100,second\n", 0.475),
        ("cat,dog,60,100,1998\ncat,mouse,40,100,1998\ncat,dog,15,50,2019\ncat,fur,35,50,2019\n", 0.5),
        ("cat,dog,60,100,a\ncat,mouse,40,100,a\ncat,pet,35,100,b\ncat,fur,65,100,b\n", 0.3),
        ("cat,dog,60,100,noun\ncat,mouse,20,100,noun\ncat,soft,20,100,adjective\n", 0.6),
    ],
)
def test_asked_is_summed_over_stacked_sets(rows, expected_forward):
    assert get_forward(load_table("cue,response,count,asked,x\n" + rows), "cat", "dog") == expected_forward


def test_column_named_by_an_option_matches_no_other_role():
    content = "id,cat,word,age\n1,fruit,plum,30\n1,fruit,pear,30\n2,fruit,fig,61\n2,tool,saw,61\n"
    with pytest.raises(InputError, match=r"found no stimulus column.*`stimulus='COLUMN'`"):
        load_table(content, reaction="word")
    assert count_answers(content, reaction="word", stimulus="cat") == 4
    assert count_answers("target,response\ncat,dog\n", stimulus="target") == 1


def test_copy_of_the_stimulus_is_not_a_reaction():
    with pytest.raises(InputError, match="hold the same words"):
        load_table("cue,target,typed\ncat,CAT,dog\nsun,SUN,moon\nsea,SEA,salt\n")


def test_error_lists_the_header_above_row_names():
    with pytest.raises(InputError, match=r"line 1: .* among: 1, id, river_1, lamp_1"):
        load_table('"","id","river_1","lamp_1"\n"1","p1","water","light"\n"2","p2","boat","bulb"\n')
