"""How well each estimator recovers a known network from simulated lists, and how its networks of real lists behave."""

import itertools

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

from assocnet.analytics.list_networks.edges import label_components
from assocnet.analytics.list_networks.estimators import ESTIMATORS
from assocnet.analytics.list_networks.incidence import count_shared_lists
from assocnet.analytics.list_networks.lists import WordLists
from assocnet.config.common import DEFAULT_ESTIMATOR
from assocnet.config.reading import ReadOptions
from assocnet.loaders.study import load_study
from assocnet.simulated.lists import PROCESSES, create_growing_network, create_small_world
from tests.helpers import DATA
from validation.themes import read_animal_categories, read_animal_lists, read_politics_stimuli

WORD_COUNT = 160
LENGTHS = (35, 5)
LIST_COUNTS = (10, 20, 40, 80, 160, 320, 640, 1280)
REFERENCE_LIST_COUNTS = (80, 320, 1280)  # of TMFG, whose recovery the default must reach
RUN_COUNT = 5
SUBSAMPLE_COUNT = 20
MIN_COUNT = 2


def read_usf_animals():
    """Return the largest component of the animals of the scheme, linked where either is a USF answer to the other."""
    counts = load_study(sorted((DATA / "usf").iterdir()), ReadOptions()).counts
    animals = np.flatnonzero(counts.words.isin(read_animal_categories()["reaction"]))
    network = counts.matrix[animals][:, animals].toarray() > 0
    network = (network | network.T) & ~np.eye(len(animals), dtype=bool)
    labels = csgraph.connected_components(network)[1]
    is_kept = labels == np.bincount(labels).argmax()
    return network[np.ix_(is_kept, is_kept)]


def estimate_pairs(estimator, lists, is_selected):
    """Return the edges as pairs of word indices, and the share of the nodes in the largest component.

    The nodes are the words in `MIN_COUNT` of the selected lists.
    """
    part = lists.select_part(is_selected, np.ones(lists.word_count, bool))
    is_node = count_shared_lists(part).diagonal() >= MIN_COUNT
    edges = ESTIMATORS[estimator](lists.select_part(is_selected, is_node))
    nodes = np.flatnonzero(is_node)
    labels = label_components(edges.first, edges.second, len(nodes))
    pairs = set(zip(nodes[edges.first].tolist(), nodes[edges.second].tolist(), strict=True))
    return pairs, np.bincount(labels).max(initial=0) / max(len(nodes), 1)


def compute_f1(pairs, other_pairs):
    return 2 * len(pairs & other_pairs) / max(len(pairs) + len(other_pairs), 1)


def measure_recovery(networks, rng):
    """Return the F1 of each estimate against all edges of its network, including those of words that nobody gave."""
    rows = []
    for (name, create_network), process, length, _ in itertools.product(
        networks.items(), PROCESSES, LENGTHS, range(RUN_COUNT)
    ):
        network = create_network()
        true_pairs = set(map(tuple, np.argwhere(np.triu(network)).tolist()))
        lists = PROCESSES[process](network, max(LIST_COUNTS), length, rng)
        for list_count, estimator in itertools.product(LIST_COUNTS, ESTIMATORS):
            pairs, _ = estimate_pairs(estimator, lists, np.arange(lists.list_count) < list_count)
            rows.append((name, process, length, list_count, estimator, compute_f1(pairs, true_pairs)))
    return pd.DataFrame(rows, columns=["network", "process", "length", "lists", "estimator", "f1"])


def compute_list_ratios(recovery):
    """Return the lists that the default needs for TMFG's F1, as a share of TMFG's lists.

    The mean F1 is interpolated in the logarithm of the list count. Infinity means that it is not reached.
    """
    curves = recovery.pivot_table("f1", "lists", "estimator")
    needed = np.interp(
        curves.loc[list(REFERENCE_LIST_COUNTS), "tmfg"],
        curves[DEFAULT_ESTIMATOR].cummax(),
        np.log(curves.index),
        right=np.inf,
    )
    return pd.Series(np.exp(needed) / REFERENCE_LIST_COUNTS, REFERENCE_LIST_COUNTS)


def encode_first_lists(answers):
    """Return each respondent's first list, and the words."""
    answers = answers.fillna({"list_number": 1}).sort_values("position", kind="stable")
    answers = answers[answers["list_number"] == answers.groupby("respondent")["list_number"].transform("min")]
    codes, words = answers["reaction"].str.lower().str.strip().factorize(sort=True)
    sequences = pd.Series(codes).groupby(answers["respondent"].to_numpy()).agg(list)
    return WordLists.from_sequences(sequences.tolist(), len(words)), words


def measure_subsamples(estimator, lists, rng):
    """Return the means of the F1 between halves, and of the largest component's share with 20 and 80 lists."""
    rows = []
    for _ in range(SUBSAMPLE_COUNT):
        order = rng.permutation(lists.list_count)
        halves = [estimate_pairs(estimator, lists, order % 2 == half)[0] for half in range(2)]
        shares = {f"component_{count}": estimate_pairs(estimator, lists, order < count)[1] for count in (20, 80)}
        rows.append({"split_half": compute_f1(*halves)} | shares)
    return pd.DataFrame(rows).mean()


def print_real_lists():
    lists, words = encode_first_lists(read_animal_lists())
    categories = read_animal_categories().groupby("reaction")["category"].agg(set).reindex(words).tolist()

    def compute_category_share(pairs):
        known_pairs = [(categories[first], categories[second]) for first, second in pairs]
        return np.mean([bool(first & second) for first, second in known_pairs if type(first) is type(second) is set])

    nodes = np.flatnonzero(count_shared_lists(lists).diagonal() >= MIN_COUNT)
    chance_share = compute_category_share(itertools.combinations(nodes, 2))
    print(f"{len(nodes)} animals; {chance_share:.2f} of all pairs share a category")
    politics = [encode_first_lists(answers)[0] for answers in read_politics_stimuli()]
    rows = {}
    for estimator in ESTIMATORS:
        rng = np.random.default_rng(0)
        pairs, _ = estimate_pairs(estimator, lists, np.ones(lists.list_count, bool))
        rows[estimator] = pd.concat(
            [
                pd.Series({"edges": len(pairs), "in_category": compute_category_share(pairs)}),
                measure_subsamples(estimator, lists, rng),
                pd.DataFrame(measure_subsamples(estimator, part, rng) for part in politics)
                .mean()
                .add_prefix("politics_"),
            ]
        )
    print(pd.DataFrame(rows).round(2).to_string())


def run():
    rng = np.random.default_rng(0)
    animals = read_usf_animals()
    print(f"USF animals: {len(animals)} words, {animals.sum() // 2} edges")
    networks = {
        "small world": lambda: create_small_world(WORD_COUNT, rng),
        "growing": lambda: create_growing_network(WORD_COUNT, rng),
        "USF animals": lambda: animals,
    }
    recovery = measure_recovery(networks, rng)
    ordered = recovery.query("process != 'unordered'")
    print(ordered.pivot_table("f1", ["length", "lists"], "estimator").round(2).to_string())
    print(recovery.query("lists == 320").pivot_table("f1", ["length", "process"], "estimator").round(2).to_string())
    for table, keys in [(ordered, ["length"]), (recovery, ["length", "process"]), (ordered, ["length", "network"])]:
        print(table.groupby(keys).apply(compute_list_ratios).round(2).to_string())
    print_real_lists()
