"""Time loading a study-sized input into each engine, and the complete default build."""

import itertools
import json
import shutil

import pandas as pd

import assocnet
from assocnet.graph.embedded.library import import_ladybug
from assocnet.graph.neo4j.connection import open_driver
from benchmarks import plain
from benchmarks.harness import compare_timings, measure_process, print_timings, start_server, time_call
from benchmarks.study import simulate

NEO4J_REPEAT_COUNT = 3

CREATE_RESPONSE_CYPHER = """
    MERGE (s:Word {text: toLower(trim(row.stimulus))}) MERGE (r:Word {text: toLower(trim(row.reaction))})
    CREATE (s)-[:RESPONSE {respondent: row.respondent, position: 1, raw: row.reaction, gender: row.gender,
        age: toInteger(row.age), specialization: row.specialization, location: row.location}]->(r)"""
MERGE_PAIR_CYPHER = "MERGE (s)-[a:ASSOCIATES]->(r) ON CREATE SET a.count = 1 ON MATCH SET a.count = a.count + 1"
COUNT_PAIRS_CYPHER = "MATCH (s)-[:RESPONSE]->(r) WITH s, r, count(*) AS n MERGE (s)-[a:ASSOCIATES]->(r) SET a.count = n"
SET_WORD_PROPERTIES_CYPHER = """
    SET s.answers = COUNT { (s)-[:RESPONSE]->() }, s.frequency = COUNT { (s)<-[:RESPONSE]-() },
        s.is_stimulus = EXISTS { (s)-[:RESPONSE]->() }, s.in_degree = COUNT { (s)<-[:ASSOCIATES]-() },
        s.out_degree = COUNT { (s)-[:ASSOCIATES]->() }"""
SET_PAIR_PROPERTIES_CYPHER = """
    OPTIONAL MATCH (r)-[b:ASSOCIATES]->(s) SET a.forward = 1.0 * a.count / s.answers,
        a.backward = CASE WHEN r.is_stimulus THEN 1.0 * coalesce(b.count, 0) / r.answers END"""
GRAPH_TOTALS_CYPHER = "MATCH ()-[r]->() RETURN count(r), sum(r.count), count(r.backward)"
RESET_STATEMENTS = [
    "MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS",
    "MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 20000 ROWS",
    "DROP CONSTRAINT baseline IF EXISTS",
    "DROP INDEX assocnet_word IF EXISTS",
]


def run_benchmark(working_directory, seed, engine=None):
    """Time the default build and the load of each engine on one simulated study. `engine` selects one engine."""
    assert engine in (None, "embedded", "neo4j"), f"Unknown engine {engine!r}: expected embedded or neo4j."
    study = simulate(seed=seed)
    csv_path = working_directory / "study.csv"
    study.to_csv(csv_path, index=False)
    pair_count = len(study.drop_duplicates(["stimulus", "reaction"]))
    print(f"simulated study: {len(study):,} answers, {study.reaction.nunique():,} reactions, {pair_count:,} pairs")
    if engine != "neo4j":
        benchmark_build(working_directory, study, csv_path, seed)
    if engine != "embedded":
        benchmark_neo4j_load(working_directory, csv_path)


def benchmark_build(working_directory, study, csv_path, seed):
    """Compare the whole command with the plain script and with a bare COPY. All of them may use every core."""
    build_times = []
    for index in range(2):  # the first run may compile kernels, which happens once per installation
        database_path = working_directory / f"default{index}.db"
        seconds, peak_gigabytes, lines = measure_process("-m", "assocnet", "build", csv_path, "--db", database_path)
        build_times.append(seconds)
    print(f"whole default build, {peak_gigabytes:.2f} GB: {json.loads(lines[0])['stages']}")
    durations, pagerank = plain.run_stages(csv_path, seed)
    with assocnet.open(database_path) as network:
        stored = network.query("MATCH (w:Word) RETURN w.text AS word, w.pagerank AS pagerank").set_index("word")
    error = (stored["pagerank"] - pagerank).abs().sum()
    assert error < 1e-3, f"PageRank differs from the plain script's by {error} in total."
    print("plain script:", {name: round(seconds, 1) for name, seconds in durations.items()})
    bootstrap_seconds = durations.pop(plain.BOOTSTRAP_STAGE)
    plain_seconds = sum(durations.values())
    times = {"assocnet": build_times, "plain script without a database or a bootstrap": [plain_seconds]}
    print_timings("whole default build", times)
    print(f"  the bootstrap through `powerlaw` would add about {bootstrap_seconds:.0f} s to the plain script")
    copy_times = benchmark_embedded_load(working_directory, study, csv_path)
    print(f"whole default build: {min(build_times) / min(copy_times):.1f} bare COPYs of its edges", flush=True)


def benchmark_embedded_load(working_directory, study, csv_path):
    """Compare with a COPY of the same edges from prepared Parquet files, and return that baseline's times."""
    database_path = working_directory / "assocnet.db"
    with assocnet.build(csv_path, database_path, only="load") as network:
        network.norms().iloc[:, :5].to_parquet(working_directory / "pairs.parquet")
    words = pd.DataFrame({"text": pd.concat([study.stimulus, study.reaction]).unique()})
    words.to_parquet(working_directory / "Word.parquet")
    answers = study[["stimulus", "reaction", "gender", "age", "specialization", "location"]]
    answers = answers.assign(respondent=study.respondent.astype(str), position=1, raw=study.reaction)
    answers.to_parquet(working_directory / "answers.parquet")
    baseline_paths = (working_directory / f"baseline{index}.db" for index in itertools.count())
    ladybug = import_ladybug()

    def copy_tables(edge_tables):
        with ladybug.Database(str(next(baseline_paths))) as database, ladybug.Connection(database) as connection:
            connection.execute("CREATE NODE TABLE Word(text STRING PRIMARY KEY)")
            connection.execute(
                "CREATE REL TABLE answers(FROM Word TO Word, gender STRING, age INT64, specialization STRING, "
                "location STRING, respondent STRING, position INT64, raw STRING)"
            )
            connection.execute(
                "CREATE REL TABLE pairs(FROM Word TO Word, count INT64, forward DOUBLE, backward DOUBLE)"
            )
            for table_name in ["Word", *edge_tables]:
                connection.execute(f"COPY {table_name} FROM '{working_directory / table_name}.parquet'")

    def load_study():
        assocnet.build(csv_path, database_path, only="load", force=True).close()

    baselines = {
        "bare COPY": lambda: copy_tables(["answers", "pairs"]),
        "of RESPONSE alone": lambda: copy_tables(["answers"]),
    }
    return compare_timings("embedded load", load_study, baselines, repeats=2)["bare COPY"]


def format_load_csv_statements(merge_each_row):
    """Return Cypher that loads the same graph. Pairs are merged per row, as is usual, or counted after the load."""
    load_clause = "LOAD CSV WITH HEADERS FROM 'file:///study.csv' AS row"
    if merge_each_row:
        steps = [(load_clause, f"{CREATE_RESPONSE_CYPHER} {MERGE_PAIR_CYPHER}", 10_000)]
    else:
        steps = [(load_clause, CREATE_RESPONSE_CYPHER, 10_000), ("MATCH (s:Word)", COUNT_PAIRS_CYPHER, 1_000)]
    steps.append(("MATCH (s:Word)", SET_WORD_PROPERTIES_CYPHER, 10_000))
    steps.append(("MATCH (s:Word)-[a:ASSOCIATES]->(r)", SET_PAIR_PROPERTIES_CYPHER, 10_000))
    statements = [
        f"{source_clause} CALL (*) {{ {subquery} }} IN TRANSACTIONS OF {batch_size} ROWS"
        for source_clause, subquery, batch_size in steps
    ]
    return ["CREATE CONSTRAINT baseline FOR (w:Word) REQUIRE w.text IS UNIQUE", *statements]


def benchmark_neo4j_load(working_directory, csv_path):
    """Compare with LOAD CSV. The loaders alternate on one server, whose database is emptied after each run."""
    server, address = start_server(working_directory)
    try:
        shutil.copy(csv_path, server.home / "import/study.csv")
        with open_driver(address) as driver, driver.session() as session:

            def execute_statements(statements):
                for statement in statements:
                    session.run(statement).consume()

            loaders = {
                "assocnet": lambda: assocnet.build(csv_path, address, only="load").close(),
                "LOAD CSV + MERGE": lambda: execute_statements(format_load_csv_statements(merge_each_row=True)),
                "with pairs counted afterwards": lambda: execute_statements(
                    format_load_csv_statements(merge_each_row=False)
                ),
            }
            times = {name: [] for name in loaders}
            graph_totals = set()
            for _ in range(NEO4J_REPEAT_COUNT):
                for name, load_study in loaders.items():
                    times[name].append(time_call(load_study))
                    graph_totals.add(tuple(session.run(GRAPH_TOTALS_CYPHER).single()))
                    execute_statements(RESET_STATEMENTS)
    finally:
        server.stop()
    assert len(graph_totals) == 1, f"The loaders produced different graphs: {graph_totals}"
    print_timings("Neo4j load", times)
