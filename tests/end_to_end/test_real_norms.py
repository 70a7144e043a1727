"""Check values on the USF and EAT norms."""

import pytest

import assocnet
from tests.helpers import get_rows


@pytest.mark.slow
def test_usf_build_matches_reference_values(data):
    (status,) = get_rows("build", *(data / "usf").iterdir(), "--stability-resamples", 4)
    # HOT DOGS occurs once with two spaces, which normalise to the same word.
    assert [status[name] for name in ("pairs", "stimuli", "words", "answers")] == [72_176, 5_018, 10_616, 612_627]
    with assocnet.open() as network:
        taxi = network.norms("cab").iloc[0]
        assert (taxi.reaction, taxi["count"]) == ("taxi", 49)
        assert (round(taxi.forward, 3), round(taxi.backward, 3)) == (0.386, 0.537)
        for graph in ("all", "normed"):
            assert network.hubs(top=5, graph=graph).word.tolist() == ["food", "money", "water", "car", "good"]
        stored_fit = network.query("degree_fits").set_index("degree").loc["in"]
        assert (stored_fit.xmin, round(stored_fit.alpha, 3)) == (37, 2.934)
        assert stored_fit.p_value < 0.01
        fit = network.power_law("total", "normed", resamples=0)
        assert (fit.xmin, fit.alpha) == (19, pytest.approx(3.079, abs=0.002))
        assert network.siblings("trout", top=3).word.tolist() == ["salmon", "cod", "tuna"]
        assert {"nurse", "physician", "hospital"} <= set(network.neighbours("doctor").word)
        assert len(network.norms("null", "none", "true", reverse=True))


@pytest.mark.slow
def test_usf_out_degree_verdict_is_single_peaked(usf):
    fit = usf.power_law("out", resamples=50)
    assert "single-peaked" in fit.verdict
    assert len(fit.rivals) == 3


@pytest.mark.slow
def test_eat_build_matches_reference_values(data):
    with assocnet.build(data / "eat/EAT.csv.gz", only="load") as network:
        # The answer count excludes four "No more responses" rows.
        assert network.status().loc[0, ["stimuli", "answers"]].tolist() == [8_190, 787_218]
        fit = network.power_law(resamples=0)
        assert (fit.xmin, round(fit.alpha, 3), fit.n_tail) == (139, 3.101, 367)


def test_usf_structure_matches_reference_values(usf):
    undirected = usf.network("normed", undirected=True).iloc[0]
    assert undirected.iloc[:6].tolist() == pytest.approx([5_018, 55_233, 22.01, 3.0412, 5, 0.1861], rel=2e-4, abs=5e-5)
    assert undirected.small_world > 5
    directed = usf.network("normed", random=0).iloc[0]
    assert (directed.component_nodes, round(directed.path_length, 3), directed.diameter) == (4_845, 4.264, 10)
