import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assocnet.analytics.structure.graphs import to_networkx
from assocnet.analytics.structure.walks import find_chains, spread_activation
from tests.helpers import random_counts


@given(random_counts())
def test_chains_match_networkx(counts):
    graph = to_networkx(counts)
    source = counts.words[0]
    target = max(nx.descendants(graph, source))
    shortest, strongest = find_chains(counts, 0, counts.words.get_loc(target), undirected=False)
    assert len(shortest.arrows) == nx.shortest_path_length(graph, source, target)
    cost = nx.shortest_path_length(graph, source, target, lambda _source, _target, edge: -math.log(edge["forward"]))
    assert strongest.strength == pytest.approx(math.exp(-cost))
    assert nx.is_path(graph, strongest.words)


@given(random_counts())
def test_undirected_chains_use_existing_edges_in_their_direction(counts):
    graph = to_networkx(counts)
    target = max(nx.node_connected_component(graph.to_undirected(), counts.words[0]))
    for chain in find_chains(counts, 0, counts.words.get_loc(target), undirected=True):
        steps = zip(chain.words, chain.arrows, chain.words[1:], strict=False)
        edges = [(first, second) if arrow == "→" else (second, first) for first, arrow, second in steps]
        assert chain.strength == pytest.approx(math.prod(graph.edges[edge]["forward"] for edge in edges))


@given(random_counts(), st.floats(0, 1), st.floats(0, 0.9), st.integers(0, 4))
def test_spreading_activation_matches_reference_loop(counts, retention, decay, steps):
    links = counts.links.toarray()
    initial_activation = np.eye(len(links))[0]
    expected = initial_activation
    for _ in range(steps):
        next_activation = np.zeros(len(links))
        for word, activation in enumerate(expected):
            next_activation[word] += activation * (retention if links[word].any() else 1)
            for neighbour in np.flatnonzero(links[word]):
                next_activation[neighbour] += activation * (1 - retention) * links[word, neighbour] / links[word].sum()
        expected = next_activation * (1 - decay)
    assert spread_activation(counts.links, initial_activation, retention, decay, steps) == pytest.approx(expected)
