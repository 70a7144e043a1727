"""Read several data sets, each with its own layout and options, and merge them into one study."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from assocnet.config.build import UNDIRECTED_KEY
from assocnet.config.datasets import DatasetSettings, get_dataset_options
from assocnet.config.reading import ReadOptions
from assocnet.core.datasets import STORED_COLUMNS, expand_answers
from assocnet.core.errors import InputError, format_list
from assocnet.core.messages import OptionRef
from assocnet.core.responses import DATASET
from assocnet.core.selection import format_value
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.exclusions import read_excluded_ids
from assocnet.loaders.cleaning.identities import Roster
from assocnet.loaders.cleaning_log import CleaningLog
from assocnet.loaders.study import Study, load_study


def load_datasets(
    datasets: Mapping[str, DatasetSettings], shared_options: ReadOptions, needs_identities: bool = False
) -> Study:
    """Return one study in which each answer has the attribute `dataset`, and each id the prefix `NAME:`.

    The `inputs` of each data set must be resolved to files and DataFrames.
    """
    options = {name: get_dataset_options(shared_options, dataset) for name, dataset in datasets.items()}
    listed_ids = read_excluded_ids(shared_options, {})
    needs_identities = needs_identities or bool(
        listed_ids or any(item.exclude or item.exclude_file for item in options.values())
    )

    def load_dataset(name: str, excluded_ids: set[str]) -> Study:
        own_options = options[name].replace(exclude=sorted(excluded_ids.union(options[name].exclude)))
        try:
            return load_study(datasets[name]["inputs"], own_options, needs_identities)
        except InputError as error:
            raise InputError(
                t"Data set {name}: {error.message} An option applies to every data set, unless it is given with "
                t"that set's `inputs`, in Python or under [dataset.{name}] in assocnet.toml."
            ) from None

    prefixed_ids = {name: {item for item in listed_ids if item.startswith(f"{name}:")} for name in datasets}
    excluded_ids = {name: {item.partition(":")[2] for item in ids} for name, ids in prefixed_ids.items()}
    studies = {name: load_dataset(name, excluded_ids[name]) for name in datasets}
    for name, ids in _assign_bare_ids(listed_ids.difference(*prefixed_ids.values()), studies).items():
        studies[name] = load_dataset(name, excluded_ids[name] | ids)
    input_counts = np.cumsum([0, *(len(dataset["inputs"]) for dataset in datasets.values())])
    return _merge_studies(
        {
            name: _renumber_frames(study, offset)
            for (name, study), offset in zip(studies.items(), input_counts, strict=False)
        }
    )


def _assign_bare_ids(bare_ids: set[str], studies: dict[str, Study]) -> dict[str, set[str]]:
    """Return, by data set, the excluded ids that have no prefix. One that no set has goes to each set with ids."""
    ids_by_name = {name: {item.respondent_id for item in study.roster.identities} for name, study in studies.items()}
    default_names = [name for name, ids in ids_by_name.items() if ids] or list(studies)[:1]
    assigned_ids: dict[str, set[str]] = {}
    for bare_id in sorted(bare_ids):
        names = [name for name, ids in ids_by_name.items() if bare_id in ids]
        if len(names) > 1:
            raise InputError(
                f"The exclusion list has {bare_id!r}, which is an id in several data sets. "
                f"Write the one or those that you mean: {format_list(repr(f'{name}:{bare_id}') for name in names)}."
            )
        for name in names or default_names:
            assigned_ids.setdefault(name, set()).add(bare_id)
    return assigned_ids


def _renumber_frames(study: Study, offset: int) -> Study:
    """Name each DataFrame by its number among the inputs of all data sets."""

    def rename(name: str) -> str:
        return re.sub(r"(?<=^DataFrame )\d+$", lambda match: str(int(match[0]) + offset), name)

    study.cleaning_log.rename_files(rename)
    return replace(
        study,
        reading_table=study.reading_table.assign(file=study.reading_table["file"].map(rename)),
        tallies={rename(name): tally for name, tally in study.tallies.items()},
    )


def _merge_studies(studies: dict[str, Study]) -> Study:
    words = pd.Index(np.concatenate([study.counts.words for study in studies.values()]), dtype="str")
    words = words.unique().sort_values()
    measures = _list_measures(studies)
    tables = [_tabulate_answers(name, study, words) for name, study in studies.items()]
    columns = dict.fromkeys(column for table in tables for column in table)
    rows = pd.DataFrame({column: _concatenate_column(tables, column) for column in columns}, copy=False)
    responses = expand_answers(words, rows, measures)
    cleaning_log = CleaningLog()
    reading_tables = []
    for name, study in studies.items():
        cleaning_log.extend(study.cleaning_log, f"Data set {name}: ")
        reading = study.reading_table
        names = reading[["file"]].drop_duplicates().assign(item=DATASET, value=name)
        reading = pd.concat([names, reading]).sort_index(kind="stable")
        reading_tables.append(reading)
    return Study(
        counts=responses.counts,
        responses=responses,
        lemmas={word: lemma for study in studies.values() for word, lemma in study.lemmas.items()},
        loaded_count=sum(study.loaded_count for study in studies.values()),
        cleaning_log=cleaning_log,
        reading_table=pd.concat(reading_tables, ignore_index=True),
        roster=_merge_rosters({name: study.roster for name, study in studies.items()}),
        # Two data sets may read different columns of one sheet.
        tallies={f"{key} ({name})": tally for name, study in studies.items() for key, tally in study.tallies.items()},
        non_answers=_sum_non_answers(studies, words),
        dataset_rows=rows,
        datasets={
            name: {"is_aggregated": study.responses is None, UNDIRECTED_KEY: study.is_undirected}
            for name, study in studies.items()
        },
        is_undirected=any(study.is_undirected for study in studies.values()),
    )


def _sum_non_answers(studies: dict[str, Study], words: pd.Index) -> dict[str, np.ndarray]:
    table = pd.concat(pd.DataFrame(study.non_answers, study.counts.words) for study in studies.values())
    return {name: column.to_numpy() for name, column in table.groupby(level=0).sum().reindex(words).items()}


def _list_measures(studies: dict[str, Study]) -> tuple[str, ...]:
    """Return the answer measures of all sets. Raise InputError if a name has another meaning in some set."""
    responses = {name: study.responses for name, study in studies.items() if study.responses}
    measures = tuple(dict.fromkeys(measure for item in responses.values() for measure in item.measures))
    for name, item in responses.items():
        if conflicts := {*item.attributes} & {*measures} | {*item.answers} & STORED_COLUMNS.keys():
            raise InputError(
                t"The data set {name} has a column {min(conflicts)}, a name with another meaning among these data "
                t"sets. Load it under another name with {OptionRef('attribute')}, or pass {OptionRef('ignore')}."
            )
    return measures


def _tabulate_answers(name: str, study: Study, words: pd.Index) -> pd.DataFrame:
    """Return a row for each answer or, in aggregated norms, for each pair, coded against `words`."""
    if study.responses:
        ids = study.responses.answers["respondent"].array
        table = study.responses.answers.assign(respondent=categorical.map_values(ids, f"{name}:{{}}".format), count=1)
    else:
        pairs = study.counts.matrix.tocoo()
        stimulus, reaction = pairs.coords
        table = pd.DataFrame({"stimulus": stimulus, "reaction": reaction, "position": 1, "count": pairs.data})
        table["respondent"] = categorical.create_from_codes(np.full(len(table), -1), [])
        table["raw"] = categorical.create_from_codes(reaction, study.counts.words)
    asked = study.counts.asked
    table["asked"] = pd.Series(None if asked is None else asked[table["stimulus"]], table.index, "Int64")
    table[DATASET] = categorical.create_constant(name, len(table))
    new_codes = words.get_indexer(study.counts.words).astype(np.int32)
    return table.assign(**{end: new_codes[table[end]] for end in ("stimulus", "reaction")})


def _concatenate_column(tables: list[pd.DataFrame], name: str) -> pd.Series | pd.Categorical:
    """Concatenate a column, which is null in the tables that lack it. It is text if it is text in any table."""
    columns = [table[name] if name in table else pd.Series(None, table.index, "Int64") for table in tables]
    if not any(column.dtype == "category" for column in columns):
        return pd.concat(columns, ignore_index=True)
    parts = [categorical.map_values(column.astype("category").array, format_value) for column in columns]
    return categorical.map_values(categorical.remove_unused_categories(categorical.concatenate_columns(parts)), str)


def _merge_rosters(rosters: dict[str, Roster]) -> Roster:
    """The identities' keys stay unprefixed, so that a withdrawal survives the renaming of a data set."""
    return Roster(
        excluded_ids={f"{name}:{item}" for name, roster in rosters.items() for item in roster.excluded_ids},
        identities=[
            replace(identity, respondent_id=f"{name}:{identity.respondent_id}")
            for name, roster in rosters.items()
            for identity in roster.identities
        ],
        files_without_ids=[file for roster in rosters.values() for file in roster.files_without_ids],
        has_personal_ids=any(roster.has_personal_ids for roster in rosters.values()),
        withdrawn_ids=frozenset(f"{name}:{item}" for name, roster in rosters.items() for item in roster.withdrawn_ids),
        withdrawn_words={word for roster in rosters.values() for word in roster.withdrawn_words},
    )
