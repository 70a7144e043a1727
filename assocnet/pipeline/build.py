"""A build: read the inputs, run the stages, and publish the graph."""

import json
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import pandas as pd

from assocnet.config.build import FILES_KEY, LIBRARIES_KEY, UNDIRECTED_KEY, BuildSettings, Stage
from assocnet.core.errors import AssocnetError, FewStimuliError, InsufficientDataError
from assocnet.core.memory import release_free_memory
from assocnet.core.messages import Message, OptionRef
from assocnet.core.numbers.formatting import join_phrases
from assocnet.core.progress import report_stage
from assocnet.core.responses import Counts
from assocnet.core.stores.snapshots import pin_snapshots
from assocnet.core.version import __version__
from assocnet.graph.imported_models import (
    add_imported_edges,
    read_imported_edges,
    read_respondent_words,
    remove_imported_words,
)
from assocnet.graph.migrations import METHOD_MARKERS
from assocnet.graph.schema import EDGES, FORMAT_VERSION, NODES, Graph
from assocnet.graph.store import Row, Store
from assocnet.loaders.cleaning.attributes import list_scales
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.preview import format_reading, tabulate_reading
from assocnet.loaders.sources import Input
from assocnet.loaders.study import Study, create_empty_study_error
from assocnet.pipeline import history, stages
from assocnet.pipeline.datasets import load_inputs
from assocnet.pipeline.file_records import create_file_records, has_collection
from assocnet.pipeline.guards import BuildOrigin, check_data_loss, count_published_answers, is_demo
from assocnet.pipeline.provenance import Provenance, collect_provenance, compute_fingerprint, list_setting_files
from assocnet.pipeline.slices import list_slices
from assocnet.pipeline.unidentified_withdrawals import check_unidentified_withdrawals, count_unidentified_rows
from assocnet.pipeline.withdrawals import NO_OVERRIDES, WithdrawalOverrides, has_withdrawals, update_withdrawals
from assocnet.pipeline.word_table import add_word_properties

log = logging.getLogger(__name__)

_MIN_CONCURRENT_PAIRS = 100_000  # in a smaller study, the stages and their log records keep a fixed order


def run_build(
    inputs: Sequence[Input],
    settings: BuildSettings,
    store: Store,
    force: bool = False,
    origin: BuildOrigin | None = None,
    overrides: WithdrawalOverrides = NO_OVERRIDES,
) -> None:
    """Build the graph, unless it already comes from these inputs and settings.

    The last log record, also that of a failed build, has an attribute `summary` for programs.
    """
    origin = origin or BuildOrigin()
    stage_seconds: dict[str, float] = {}
    summary: Row = {"outcome": "failed", "started_at": datetime.now(UTC).isoformat(timespec="seconds")}
    try:
        with store.acquire_write_lock(), pin_snapshots():
            summary["outcome"] = _run_stages(inputs, settings, store, force, origin, overrides, stage_seconds)
            build = store.read_build() or {}
        summary |= {"build_id": build["id"], **{name: build.get(name) for name in ("answers", "respondents")}}
    except AssocnetError as error:
        summary["error"] = error.message
        raise
    finally:
        is_built = summary["outcome"] == "built"
        text = f"Built {store.address} in {sum(stage_seconds.values()):.1f} s." if is_built else ""
        log.info("%s", text, extra={"summary": summary | {"stages": stage_seconds}})


def publish_corpus(files: Sequence[Path], counts: Counts, settings: BuildSettings, store: Store) -> None:
    """Publish a corpus's words, bigrams and sibling tree. The caller holds the write lock."""
    study = Study(counts, None, {}, int(counts.answers.sum()), CleaningLog(), pd.DataFrame())
    context = stages.BuildContext(study, settings, is_corpus=True)
    context.graph.source_files = list(files)
    stages.add_pairs(context)
    stages.add_sibling_tree(context)
    withdrawals = (store.read_build() or {}).get("withdrawals")
    build = _describe_build(context, collect_provenance(files, settings), "", withdrawals)
    publish_build(store, context.graph, build, _read_retained_imports(store, study))


def publish_build(
    store: Store, graph: Graph, build: Row, imported_edges: pd.DataFrame, record: Row | None = None
) -> None:
    """Publish a graph under a new build id, with imported models and history. The caller holds the write lock."""
    previous_build = store.read_build()
    build_id = history.create_build_id(previous_build)
    build = build | {
        "id": build_id,
        "format_version": FORMAT_VERSION,
        "imported": _to_json(add_imported_edges(graph, imported_edges)),
    }
    record = record or {"changes": history.describe_changes(previous_build, build)}
    records = [*history.read_history(store), build | record]
    for label, rows in [("Build", [build]), ("BuildRecord", records[-history.MAX_RECORDS :])]:
        graph.set_nodes(label, {name: [row.get(name) for row in rows] for name in NODES[label]})
    store.publish_graph(graph)


def log_cleaning_summary(study: Study) -> None:
    """Log the reader's notes and the number of dropped rows."""
    for note in study.cleaning_log.notes:
        log.warning(Message(note))
    if dropped := study.cleaning_log.count_dropped():
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in dropped.items())
        counts = f"{study.loaded_count:,}", f"{sum(dropped.values()):,}"
        log.warning("Loaded %s rows and left out %s (%s).", *counts, reasons, extra={"is_cleaning_summary": True})


def _run_stages(
    inputs: Sequence[Input],
    settings: BuildSettings,
    store: Store,
    force: bool,
    origin: BuildOrigin,
    overrides: WithdrawalOverrides,
    stage_seconds: dict[str, float],
) -> str:
    """Return the outcome: `built` or `unchanged`."""
    provenance = collect_provenance(inputs, settings)
    previous_build = store.read_build()
    fingerprint = compute_fingerprint(provenance, settings)
    if deletions := store.describe_deletions(previous_build, is_exhaustive=True):
        log.warning(
            "Rebuilding an incomplete graph. Deleted since the last build: %s. "
            "Deleted edges of an imported model return only when it is imported again.",
            deletions,
        )
    elif not force and previous_build and previous_build["fingerprint"] == fingerprint:
        store.delete_staged_data()
        log.info(
            Message(t"Nothing has changed since the last build. To build anyway, pass {OptionRef('force', True)}.")
        )
        return "unchanged"
    with _time_stage("read", stage_seconds):
        context = stages.BuildContext(load_inputs(inputs, settings, has_withdrawals(previous_build)), settings)
    is_empty = not context.study.loaded_count  # everyone withdrew from a collection
    if is_empty and not has_collection(previous_build):
        raise create_empty_study_error(context.study.reading_table, context.study.cleaning_log)
    if sys.stderr.isatty():  # people's lists must not reach a log file
        for line in [*format_reading(tabulate_reading(context.study, {})), ""]:
            log.info("%s", line or " ")
    log_cleaning_summary(context.study)
    withdrawals = _check_withdrawals(store, previous_build, context.study, origin, overrides)
    context.file_records = create_file_records(inputs, provenance.inputs, context.study)
    if not force:
        excluded_count = count_published_answers(store, context.study.roster.listed_ids)
        check_data_loss(previous_build, context.file_records, origin, excluded_count, context.study.roster.excluded_ids)
    context.graph.source_files = [item for item in inputs if isinstance(item, Path)]
    context.graph.source_files += [path for _, path in list_setting_files(settings)]
    context.graph.replaces_demo = bool(previous_build and is_demo(previous_build))
    if settings.slices and not is_empty:
        list_slices(context.study.responses, settings)  # raises for a wrong attribute before the slow stages
    with _time_stage("pairs", stage_seconds):
        stages.add_pairs(context)
        if not is_empty:
            add_word_properties(context.study, settings, context.graph)
    if is_empty:
        log.warning("No answer is left after the withdrawals, so the graph is now empty.")
    else:
        _run_analyses(context, stage_seconds)
    with _time_stage("publish", stage_seconds):
        graph = context.graph
        build = _describe_build(context, provenance, fingerprint, withdrawals)
        imported_edges = _read_retained_imports(store, context.study)
        del context  # frees the study before the bulk load, which has the highest peak memory
        release_free_memory()
        publish_build(store, graph, build, imported_edges)
    return "built"


def _check_withdrawals(
    store: Store, previous_build: Row | None, study: Study, origin: BuildOrigin, overrides: WithdrawalOverrides
) -> str | None:
    """Return the new build's `withdrawals` property. Raise InputError if `study` may have someone who withdrew."""
    if previous_build and (row_count := count_unidentified_rows(previous_build)):
        if origin.is_simulated:
            return str(previous_build["withdrawals"])
        if not overrides.restore_withdrawn:
            check_unidentified_withdrawals(store, row_count, study)
    return update_withdrawals(previous_build, study.roster, overrides)


def _run_analyses(context: stages.BuildContext, stage_seconds: dict[str, float]) -> None:
    """Run the selected analyses, and log why any of them was skipped."""
    settings = context.settings
    is_large = context.study.counts.matrix.nnz >= _MIN_CONCURRENT_PAIRS
    errors: dict[Stage, InsufficientDataError] = {}

    def run_stage(name: Stage) -> None:
        with _time_stage(name, stage_seconds):
            try:
                stages.ANALYSES[name](context)
            except InsufficientDataError as error:
                errors[name] = error

    futures = []
    with ThreadPoolExecutor(1) as pool:
        for name in stages.ANALYSES:
            has_theme_table = name == "themes" and settings.theme_table  # no command could compute its themes
            has_estimators = name == "list_networks" and settings.estimators
            if name in settings.only or not settings.only or has_theme_table or has_estimators:
                if is_large and name in stages.BACKGROUND_ANALYSES:
                    futures.append(pool.submit(run_stage, name))
                else:
                    run_stage(name)
    for future in futures:
        future.result()
    context.graph.edges.sort(key=lambda edges: list(EDGES).index(edges.edge_type))  # independent of the timing
    _log_skipped_stages({name: errors[name] for name in stages.ANALYSES if name in errors})


def _log_skipped_stages(errors: dict[Stage, InsufficientDataError]) -> None:
    """The analyses that need more stimuli share one sentence. Each of their commands gives its own reason."""
    if names := [name for name, error in errors.items() if isinstance(error, FewStimuliError)]:
        log.info("The study has too few linked stimuli for %s, which the build left out.", join_phrases(names))
    for name, error in errors.items():
        if name not in names:
            log.info(Message(t"Skipped {name}: {error.message}"))


@contextmanager
def _time_stage(name: str, stage_seconds: dict[str, float]) -> Iterator[None]:
    """Report the stage's start, record its duration, and name the stage in an unexpected error."""
    report_stage(stages.LABELS[name], list(stages.LABELS).index(name) / len(stages.LABELS))
    start = time.perf_counter()
    try:
        yield
    except AssocnetError:
        raise
    except Exception as error:
        raise AssocnetError(f"The build failed at its {name} stage: {error!r}") from error
    stage_seconds[name] = round(time.perf_counter() - start, 3)


def _describe_build(
    context: stages.BuildContext,
    provenance: Provenance,
    fingerprint: str,
    withdrawals: str | None,
) -> Row:
    """Return the properties of the Build node."""
    study = context.study
    scales = list_scales(study.cleaning_log.scale_points, study.responses.answers) if study.responses else {}
    settings = context.settings.to_stored_dict() | METHOD_MARKERS
    settings |= {"corpus": context.is_corpus, UNDIRECTED_KEY: study.is_undirected}
    return {
        "version": __version__,
        "finished_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": _to_json(provenance.inputs),
        "fingerprint": fingerprint,
        "settings": _to_json(settings | {FILES_KEY: provenance.setting_files, LIBRARIES_KEY: provenance.libraries}),
        "attributes": _to_json(context.graph.attributes if study.responses else None),
        "answer_measures": _to_json(context.graph.answer_measures),
        "word_properties": _to_json(context.graph.word_properties),
        "datasets": _to_json(study.datasets),
        "models": _to_json(context.models),
        "cleaning": _to_json(
            study.cleaning_counts
            | {"files": [record.to_dict() for record in context.file_records], "plan": _list_column_plans(study)}
            | ({"scales": scales} if scales else {})
        ),
        "withdrawals": withdrawals,
        "respondents": study.responses.respondent_count if study.responses else None,
        **study.counts.get_sizes(),
    }


def _read_retained_imports(store: Store, study: Study) -> pd.DataFrame:
    """Return the edges of the imported models, without the words that only excluded respondents gave."""
    edges = read_imported_edges(store, store.read_build())
    roster = study.roster
    if edges.empty or not roster.excluded_ids:
        return edges
    # The published graph has the words of a respondent whose rows were already deleted from the inputs.
    words = roster.withdrawn_words | read_respondent_words(store, roster.excluded_ids)
    retained_edges = remove_imported_words(edges, words.difference(study.counts.words))
    if removed_count := len(edges) - len(retained_edges):
        log.warning(
            "Removed %s pairs with a word that only excluded respondents gave from imported models.",
            f"{removed_count:,}",
        )
    return retained_edges


def _list_column_plans(study: Study) -> list[dict[str, object]]:
    """Return the read plan, with each file's name but not its directory. A corpus has no plan."""
    rows = study.reading_table.reindex(columns=["file", "plan"]).dropna()
    return [{"file": Path(file).name, **plan._asdict()} for file, plan in rows.to_numpy()]


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
