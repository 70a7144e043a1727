"""The page Withdrawals, which edits the exclusion list."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import flask

from assocnet.analyses.loading import review
from assocnet.config.reading import ReadOptions
from assocnet.core.errors import InputError
from assocnet.core.spreadsheets import unescape_formula
from assocnet.core.text import normalise_text
from assocnet.loaders import categorical
from assocnet.loaders.cleaning.exclusions import read_excluded_ids
from assocnet.loaders.cleaning.respondents import normalise_respondent_id
from assocnet.loaders.resources.side_tables import read_side_sheets
from assocnet.loaders.table_editing import TextTable, is_plain_text
from assocnet.web.server import format_error
from assocnet.web.ui.cleaning.dataset import Dataset, get_dataset, list_datasets
from assocnet.web.ui.cleaning.views import PAGE_SIZE, create_url, get_offset, render_tab
from assocnet.web.ui.edits import Edit
from assocnet.web.ui.new_files import choose_table_path
from assocnet.web.ui.pages import edit_files, get_study


def show_withdrawals() -> str:
    dataset = get_dataset()
    reading = dataset.get_reading()
    listed = [*_list_entries(dataset)]
    if not len(reading.ids) and not listed:
        explanation = (
            "These are aggregated counts, so a person's answers can't be told apart and withdrawn."
            if reading.is_aggregated
            else "These files have no respondent ids. Under Open, choose the column that identifies a person."
        )
        return render_tab("state", explanation=explanation)
    excluded_ids = dataset.list_excluded_ids()
    try:
        reading.check_exclusions(excluded_ids)
        problem = ""
    except InputError as error:
        problem = format_error(error)
    entries = reading.entries
    first_rows = entries[entries["respondent"].isin(excluded_ids)].drop_duplicates("respondent")
    matches: list[str] = []
    if query := normalise_text(flask.request.args.get("query", "")):
        is_match = categorical.match_values(entries["raw"].array, lambda text: normalise_text(text) == query)
        is_match |= categorical.match_values(entries["respondent"].array, lambda text: query in text.lower())
        matches = [item for item in entries["respondent"][is_match].dropna().unique() if item not in excluded_ids]
        matches.sort(key=lambda item: item.lower() != query)
    people = review.describe_respondents(entries, matches[get_offset() :][:PAGE_SIZE])
    return render_tab(
        "withdrawals",
        listed=listed,
        locations={row.respondent: f"{row.file}, line {row.line}" for row in first_rows.itertuples()},
        people=sorted(people, key=lambda person: matches.index(person["id"])),
        match_count=len(matches),
        has_row_numbers=reading.has_row_numbers,
        problem=problem,
    )


def save_withdrawals() -> Any:
    """Add the form's `ids`, one on each line, or take the entry `remove` off its list."""
    form = flask.request.form
    with edit_files() as edit:
        dataset = get_dataset()
        if "remove" in form:
            is_own = form.get("scope") == "own"
            options = dataset.options if is_own else dataset.shared_options
            _remove_id(edit, options, dataset.name if is_own else None, form["remove"])
        else:
            _add_ids(edit, dataset, [*filter(None, map(normalise_respondent_id, form.get("ids", "").splitlines()))])
    return flask.redirect(create_url(flask.request.path), 303)


def _list_entries(dataset: Dataset) -> Iterator[tuple[str, str, str]]:
    """Yield the scope, the text and the respondent id of each entry that may concern `dataset`."""
    aliases = dataset.get_reading().id_aliases
    for text in sorted(read_excluded_ids(dataset.options, {})):
        yield "own", text, aliases.get(text, text)
    if dataset.name:
        other_prefixes = tuple(f"{item.name}:".lower() for item in list_datasets() if item is not dataset)
        for text in sorted(read_excluded_ids(dataset.shared_options, {})):
            if not text.startswith(other_prefixes):
                bare_id = text.removeprefix(f"{dataset.name.lower()}:")
                yield "shared", text, aliases.get(bare_id, bare_id)


def _open_list(edit: Edit, path: Path, encoding: str | None) -> TextTable | None:
    """Return the list at `path`, or None if it can't be edited in place."""
    if not get_study().is_editable(path):
        return None
    if not (content := edit.read_bytes(path) or b"").strip():
        return TextTable()
    sheet = read_side_sheets(path, encoding)[0]
    return TextTable(sheet, content) if is_plain_text(path, sheet) else None


def _add_ids(edit: Edit, dataset: Dataset, ids: list[str]) -> None:
    """Append to the exclusion file. The setting `exclude` takes the ids that the file can't hold."""
    if not ids:
        raise InputError("Type the id of each person who withdrew, one on each line.")
    reading = dataset.get_reading()
    excluded_ids = dataset.list_excluded_ids()
    if dataset.name:
        ids = [item if item in reading.ids else item.removeprefix(f"{dataset.name.lower()}:") for item in ids]
    ids = [item for item in dict.fromkeys(ids) if item not in excluded_ids]
    reading.check_exclusions(excluded_ids | {reading.id_aliases.get(item, item) for item in ids})
    scope = dataset.get_scope("exclude_file")
    options = dataset.options if scope else dataset.shared_options
    if dataset.name and not scope:
        ids = [f"{dataset.name.lower()}:{item}" for item in ids]
    path = options.exclude_file or choose_table_path(get_study(), "withdrawn.txt")
    table = _open_list(edit, path, options.encoding)
    file_ids = [item for item in ids if table and not item.startswith("#")]
    if table and file_ids:
        for item in file_ids:
            table.set_cells(None, {0: item})
        edit.write_bytes(path, table.to_bytes())
        if not options.exclude_file:
            edit.set_settings({"exclude_file": path.as_posix()})
    if other_ids := [item for item in ids if item not in file_ids]:
        edit.set_settings({"exclude": [*options.exclude, *other_ids]}, scope)


def _remove_id(edit: Edit, options: ReadOptions, scope: str | None, listed_id: str) -> None:
    if (kept_ids := [item for item in options.exclude if normalise_respondent_id(item) != listed_id]) != [
        *options.exclude
    ]:
        edit.set_settings({"exclude": kept_ids or None}, scope)
    if (path := options.exclude_file) and listed_id in read_excluded_ids(options.replace(exclude=()), {}):
        if not (table := _open_list(edit, path, options.encoding)):
            raise InputError(f"This page can't change {path}. Remove {listed_id!r} there, and reload the page.")
        for line, cells in table.rows.items():
            if normalise_respondent_id(unescape_formula(cells[0].strip())) == listed_id:
                table.remove_row(line)
        edit.write_bytes(path, table.to_bytes())
