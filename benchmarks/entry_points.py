"""Time every command, method, named query and page that reads a graph, on both engines and at six sizes.

The commands that take no graph as an argument are timed once, with the demo. Each command runs in a subprocess.
A method is timed on a newly opened network, in a process that has already imported its dependencies.
"""

import asyncio
import json
import logging
import os
from functools import partial
from pathlib import Path

import numpy as np

import assocnet
from assocnet import simulated
from assocnet.queries.catalogue import load_catalogue
from assocnet.web.explorer import create_explorer
from benchmarks import collecting, study
from benchmarks.harness import DATA, get_politics_arguments, measure_process, start_server, time_call

REAL_SIZES = ["survey", "usf", "eat"]
SIZES = ["demo", "survey", "usf", "eat", "study", "tenfold"]
QUICK_COMMANDS = ["query top_reactions --param word={word}", "norms {word}", "hubs", "neighbours {word}"]
RESOURCES = {name: simulated.SETTINGS[name] for name in ("ngrams", "thesaurus")}
TYPES_COMMAND = "types " + " ".join(f"--{name} {path}" for name, path in RESOURCES.items())
# Each command line, and the equivalent Python call.
GRAPH_COMMANDS = {
    "status": lambda net, word, other: net.status(),
    "status --history": lambda net, word, other: net.history(),
    QUICK_COMMANDS[0]: lambda net, word, other: net.query("top_reactions", word=word),
    QUICK_COMMANDS[1]: lambda net, word, other: net.norms(word),
    QUICK_COMMANDS[2]: lambda net, word, other: net.hubs(),
    QUICK_COMMANDS[3]: lambda net, word, other: net.neighbours(word),
    "stimuli": lambda net, word, other: net.stimuli(),
    "reactions --top 20": lambda net, word, other: net.reactions(20),
    "misspellings": lambda net, word, other: net.misspellings(),
    "export out.csv --force": lambda net, word, other: net.export("out.csv", force=True),
    "dictionary out.docx --force": lambda net, word, other: net.export_dictionary("out.docx", force=True),
    "dictionary out.html --reverse --force": lambda net, word, other: net.export_dictionary(
        "out.html", reverse=True, force=True
    ),
    "network --undirected": lambda net, word, other: net.network(undirected=True),
    "communities": lambda net, word, other: net.communities(),
    "powerlaw": lambda net, word, other: net.power_law(),
    "hubs --by betweenness": lambda net, word, other: net.hubs("betweenness"),
    "path {word} {other} --undirected": lambda net, word, other: net.path(word, other, True),
    "spread {word} --top 20": lambda net, word, other: net.spread(word, top=20),
    "siblings {word}": lambda net, word, other: net.siblings(word),
    "siblings --groups": lambda net, word, other: net.sibling_tree().groups(),
    "vectors out.bin --force": lambda net, word, other: net.export_vectors("out.bin", force=True),
    "evaluate pairs.csv": lambda net, word, other: net.evaluate("pairs.csv"),
    TYPES_COMMAND: lambda net, word, other: net.types(**RESOURCES),
    "reliability": lambda net, word, other: net.estimate_reliability(),
    "pairs {word} {other}": lambda net, word, other: net.get_pair_features(word, other),
    "select drm --top 5 --length 3": lambda net, word, other: net.select_drm_lists(top=5, length=3),
    "select pairs --count 10 --tolerance 0.2": lambda net, word, other: net.select_pairs(10, tolerance=0.2),
    "select mediated --count 5": lambda net, word, other: net.select_mediated_pairs(count=5),
    "plan {word} --difference 0.1": lambda net, word, other: net.plan_sample_size(word, difference=0.1),
    "report --force": lambda net, word, other: net.report(force=True),
}
ATTRIBUTE_COMMANDS = {
    "norms {word} --where gender=male": lambda net, word, other: net.where(gender="male").norms(word),
    "compare --by gender": lambda net, word, other: net.comparison("gender").verdict,
    "compare --by age": lambda net, word, other: net.comparison("age").verdict,
    "compare --by gender --adjust age": lambda net, word, other: net.comparison("gender", adjust="age").verdict,
    "network --by gender --permutations 99": lambda net, word, other: net.compare_networks("gender", permutations=99),
    "evaluate --by gender": lambda net, word, other: net.predict("gender"),
    "neighbours {word} --by gender": lambda net, word, other: net.neighbours(word, by="gender"),
    "profile --by gender --most 1000": lambda net, word, other: net.profile("gender", most=1000).table,
}
# For the politics survey, which has five stimuli.
SURVEY_COMMANDS = {
    QUICK_COMMANDS[1]: GRAPH_COMMANDS[QUICK_COMMANDS[1]],
    "themes": lambda net, word, other: net.find_themes(),
    "themes {word} --where party=democrat": lambda net, word, other: net.where(party="democrat").find_themes(word),
    "zones {word}": lambda net, word, other: net.classify_zones(word),
    "cooccurrence {word} --tree": lambda net, word, other: net.count_cooccurrences(word, tree=True),
    "cooccurrence {word} --ordered": lambda net, word, other: net.count_cooccurrences(word, ordered=True),
    "salience {word}": lambda net, word, other: net.compute_salience(word),
    "salience --by party": lambda net, word, other: net.compute_salience(by="party"),
    "respondents": lambda net, word, other: net.score_respondents(),
    "frame {word}": lambda net, word, other: net.get_semantic_frame(word),
    "network --stimulus {word} --by party --permutations 99": lambda net, word, other: net.compare_networks(
        "party", stimulus=word, permutations=99
    ),
    "properties valence --by party": lambda net, word, other: net.summarize_property("valence", by="party"),
    "compare --by party": lambda net, word, other: net.comparison("party").verdict,
    "compare --by party --themes": lambda net, word, other: net.comparison("party", themes=True).verdict,
    "compare --by party --property valence": lambda net, word, other: (
        net.comparison("party", property="valence").verdict
    ),
    "reliability": GRAPH_COMMANDS["reliability"],
    "report --force": GRAPH_COMMANDS["report --force"],
}
SURVEY_QUERIES = {"themes": "stimulus", "theme_members": "stimulus", "word_themes": "word", "cooccurrences": "word"}
SURVEY_PAGES = ["/overview", "/stimulus?word=welfare", "/groups?by=party", "/groups?by=party&word=welfare"]
# These modify the graph, so they run last.
WRITING_COMMANDS = {
    "import outside --triples pairs.csv --force": lambda net, word, other: net.import_triples(
        "pairs.csv", "outside", force=True
    )
}
COLLECTED_PARTICIPANT_COUNT = 50
COLLECTED_ANSWER_COUNT = 1_000
# In order of execution. Those that follow `init` use its settings file.
STANDALONE_COMMANDS = [
    "--help",
    "init answers.csv",
    "inspect answers.csv",
    "plan --effect-size 0.5",
    "build",
    "norms doctor --record results/doctor.csv",
    "run",
    "run --check",
    "collect status --config collection/assocnet.toml",
    "collect lists --count 1000 --config collection/assocnet.toml",
    "collect export collected.csv --config collection/assocnet.toml",
    "bleach --file text.txt",
    "siblings --corpus text.txt --groups",
    "thesaurus out.parquet --vectors out.bin",
    "cloze items --corpus text.txt --pairs pairs.csv --store study",
    "cloze score --corpus text.txt --store study",
    "cloze results --store study",
    "cloze export judged.csv --store study",
    "cloze import judged.csv --store study",
]


def measure_command(command_line, *arguments):
    return measure_process("-m", "assocnet", *command_line.split(), *arguments)


def prepare_inputs(size, seed):
    """Return the build's arguments for `size`, writing the input first if the study is simulated."""
    if size == "survey":
        return get_politics_arguments()
    if size in REAL_SIZES:
        return sorted((DATA / size).iterdir())
    answers = simulated.simulate(seed=seed) if size == "demo" else study.simulate(*study.SHAPES[size], seed)
    answers.to_csv("answers.csv", index=False)
    return ["answers.csv"]


def time_entry_points(label, db, rng, quick_only):
    with assocnet.open(db) as network:
        pairs = network.query("strongest_pairs", top=200)
        pairs[["stimulus", "reaction", "forward"]].to_csv("pairs.csv", index=False, header=False)
        candidates = [stimulus for stimulus in pairs["stimulus"].unique() if stimulus.isalpha()]
        word, other = rng.choice(candidates, 2, replace=False).tolist()
        attribute_commands = ATTRIBUTE_COMMANDS if network.attributes else {}
        time_named_queries(label, network, word, other)
        time_word_pages(label, network, rng)
    commands = GRAPH_COMMANDS | attribute_commands | WRITING_COMMANDS
    for template in QUICK_COMMANDS if quick_only else commands:
        time_command(label, db, template, commands[template], word, other)


def time_survey(label, db):
    with assocnet.open(db) as network:
        for name, parameter in SURVEY_QUERIES.items():
            print(f"{label} | query {name} | {time_call(partial(network.query, name, {parameter: 'welfare'})):.3f} s")
        client = create_explorer(network._manager).test_client()
        for url in SURVEY_PAGES:
            first, second = (time_call(partial(get_page, client, url)) for _ in range(2))
            print(f"{label} | page {url} | first {first:.2f} s, again {second:.2f} s", flush=True)
    for template, call_method in SURVEY_COMMANDS.items():
        time_command(label, db, template, call_method, "welfare", None)


def get_page(client, url):
    assert client.get(url).status_code == 200, url


def time_named_queries(label, network, word, other):
    values = {"word": word, "other": other, "source": word, "target": other, "value": "male", "relation": "antonym"}
    values |= {"cluster": 1, "threshold": 0.3, "model": network.models[-1]}
    for name, query in load_catalogue().items():
        if name not in SURVEY_QUERIES and (network.attributes or "{{attribute}}" not in query.text):
            required_names = [parameter.name for parameter in query.parameters if parameter.default is None]
            run_query = partial(network.query, name, {key: values[key] for key in required_names})
            print(f"{label} | query {name} | {min(time_call(run_query) for _ in range(2)):.3f} s", flush=True)


def time_command(label, db, template, call_method, word, other):
    """Time a command and its Python equivalent. A quick command is also compared with its minimum import time."""
    is_quick = template in QUICK_COMMANDS
    measurements = []
    import_durations = []
    for _ in range(7 if is_quick else 1):
        measurements.append(measure_command(template.format(word=word, other=other), "--db", db))
        if is_quick:
            import_durations.append(measure_process("-c", "import pandas, ladybug")[0])
    duration, peak_gigabytes, _ = min(measurements)
    with assocnet.open(db) as network:
        method_duration = time_call(partial(call_method, network, word, other))
    ratio = f", {duration / min(import_durations):.2f}× the imports" if is_quick else ""
    command_summary = f"command {duration:.2f} s, {peak_gigabytes:.2f} GB{ratio}"
    print(f"{label} | {template[:40]} | {command_summary} | Python {method_duration:.3f} s", flush=True)


def time_word_pages(label, network, rng):
    """Time the explorer's page for distinct words, and the same Cypher statements run directly on the store."""
    client = create_explorer(network._manager).test_client()
    store = network._manager.store
    run_query = store.run_query
    statements = []

    def record_query(*arguments):
        statements.append(arguments)
        return run_query(*arguments)

    page_durations = []
    query_durations = []
    for word in rng.choice(network.query("hubs", top=2000)["word"], 101, replace=False):
        statements.clear()
        store.run_query = record_query
        page_durations.append(time_call(partial(client.get, "/word", query_string={"word": word})))
        store.run_query = run_query
        query_durations.append(time_call(lambda: [run_query(*arguments) for arguments in statements]))
    print(f"{label} | word page | {format_quantiles(page_durations)} | queries {format_quantiles(query_durations)}")


def format_quantiles(durations):
    """The first duration is a warm-up, and is excluded."""
    median, percentile_95 = 1000 * np.quantile(durations[1:], [0.5, 0.95])
    return f"median {median:.0f} ms, 95% {percentile_95:.0f} ms"


def time_build(label, db, paths):
    duration, peak_gigabytes, output_lines = measure_command("build --force", *paths, "--db", db)
    stages = json.loads(next(line for line in output_lines if line.startswith("{")))["stages"]
    print(f"{label} | build | command {duration:.1f} s, {peak_gigabytes:.2f} GB | {stages}", flush=True)


async def collect_answers(seed):
    """Fill the store in `collection/` through a real server."""
    async with collecting.run_load(Path("collection"), seed, COLLECTED_PARTICIPANT_COUNT, (0, 0)) as (_, load):
        await load.wait_for_answers(COLLECTED_ANSWER_COUNT)


def time_standalone_commands(seed):
    asyncio.run(collect_answers(seed))
    for command_line in STANDALONE_COMMANDS:
        duration, peak_gigabytes, _ = measure_command(command_line)
        print(f"no graph | {command_line[:40]} | command {duration:.2f} s, {peak_gigabytes:.2f} GB", flush=True)


def run_benchmark(working_directory, seed, size=None, engine=None, part=None):
    """Run the benchmark. If `part` is `quick`, the only commands timed are the build and QUICK_COMMANDS."""
    os.chdir(working_directory)
    logging.disable(logging.WARNING)
    rng = np.random.default_rng(seed)
    quick_only = part == "quick"
    size_names = [size] if size else [name for name in SIZES if DATA.is_dir() or name not in REAL_SIZES]
    with assocnet.demo("warm.db") as network:  # compiles the kernels and imports the libraries
        network.report("warm.html")
        corpus = "\n".join(" ".join(line) for line in rng.choice(network.words()["word"], (20_000, 8)))
        (working_directory / "text.txt").write_text(corpus)
    server, address = start_server(working_directory, "4g") if engine != "embedded" else (None, None)
    try:
        for size_name in size_names:
            paths = prepare_inputs(size_name, seed)
            for engine_name in [engine] if engine else ["embedded", "neo4j"]:
                db = address if engine_name == "neo4j" else f"{size_name}.db"
                label = f"{size_name} {engine_name}"
                time_build(label, db, paths)
                if size_name == "survey":
                    time_survey(label, db)
                else:
                    time_entry_points(label, db, rng, quick_only)
            if size_name == "demo" and not quick_only:
                time_standalone_commands(seed)
    finally:
        os.chdir(working_directory.parent)
        if server:
            server.stop()
