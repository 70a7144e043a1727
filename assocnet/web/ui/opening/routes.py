"""The routes of the step Open."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import flask

from assocnet.core import limits
from assocnet.core.errors import InputError, UnknownNameError
from assocnet.core.text import collapse_whitespace
from assocnet.web.messages import format_message
from assocnet.web.ui.edits import EditConflictError
from assocnet.web.ui.new_files import store_files
from assocnet.web.ui.opening import choices, demos, option_fields, roles
from assocnet.web.ui.opening.directory import list_directory_files
from assocnet.web.ui.opening.previews import Dataset, create_preview, get_preview, read_dataset
from assocnet.web.ui.opening.settings import SettingsEditor
from assocnet.web.ui.opening.word_tables import list_word_columns, read_word_tables
from assocnet.web.ui.pages import edit_files, get_study, render_step

blueprint = flask.Blueprint("open", __name__, url_prefix="/open")


@blueprint.get("")
def show_page() -> str:
    study = get_study()
    dataset = read_dataset(study, flask.request.args.get("dataset"))
    files = _list_study_files(dataset)
    used_paths = {path.resolve() for _, path in files}
    values: dict[str, Any] = {
        "dataset": dataset,
        "files": files,
        "directory_files": [name for name in list_directory_files(study) if Path(name).resolve() not in used_paths],
        "upload_bytes": limits.UPLOAD_BYTES,
        "demos": demos.DEMOS,
        "is_simulated": demos.is_simulated(dataset.inputs),
    }
    if not dataset.inputs:
        return render_step("open_empty", **values, has_graph=demos.has_own_graph(study))
    preview = get_preview(study, dataset)
    return render_step(
        "open",
        **values,
        preview=preview,
        word_columns=list_word_columns(preview.word_tables, dataset.settings.word_property),
        split_labels=flask.request.args.getlist("split_family"),
        shows_all=bool(flask.request.args.get("all")),
        roles=roles,
        option_fields=option_fields,
    )


@blueprint.post("/files")
def add_files() -> Any:
    study = get_study()
    form = flask.request.form
    uploads = [(file.filename, file.read()) for file in flask.request.files.getlist("upload") if file.filename]
    purpose = form.get("purpose", "inputs")
    with _edit_settings() as editor:
        for name in form.getlist("existing"):
            if study.resolve_path(name) and name not in list_directory_files(study):
                raise InputError(f"{name} is not a data file in the study's directory.")
        stored_names = store_files(study, editor.edit, uploads, expected_names=editor.read_patterns(purpose))
        names = [*form.getlist("existing"), *stored_names]
        if not names:
            raise InputError("Choose at least one file.")
        if purpose in ("inputs", "dataset"):
            demos.close_demo(editor)
        if purpose in ("inputs", "word_table"):
            editor.add_files(purpose, names)
        elif purpose == "dataset":
            editor.add_dataset(form.get("dataset_name", "").strip(), names)
        elif purpose == "respondents" and len(names) == 1:
            editor.set_options({"respondents": names[0]})
        else:
            raise InputError("Choose one respondent table at a time, or another kind of file.")
    return _redirect_to_page(editor)


@blueprint.post("/remove")
def remove_file() -> Any:
    key, _, name = flask.request.form["file"].partition(":")
    with _edit_settings() as editor:
        dataset = read_dataset(get_study(), editor.dataset)
        if (key, Path(name)) not in _list_study_files(dataset):
            raise InputError(f"{name} is not among the study's files.")
        if key == "inputs":
            demos.close_demo(editor)
        editor.remove_file(key, name)
        if key == "word_table":
            tables = [table for table in read_word_tables(dataset.settings) if table.path != Path(name)]
            old_properties = dataset.settings.word_property
            kept_names = {column.property_name for column in list_word_columns(tables, old_properties)}
            properties = {alias: column for alias, column in old_properties.items() if alias in kept_names}
            editor.edit.set_settings({"word_property": properties or None})
    return _redirect_to_page(editor)


@blueprint.post("/demo")
def open_demo() -> Any:
    with _edit_settings() as editor:
        demos.open_demo(get_study(), editor, flask.request.form["demo"])
    return _redirect_to_page(editor)


@blueprint.post("/role")
def set_role() -> Any:
    study = get_study()
    form = flask.request.form
    with _edit_settings() as editor:
        dataset = read_dataset(study, editor.dataset)
        if not dataset.inputs:
            raise InputError("This study has no files yet. Add them first.")
        tables = get_preview(study, dataset).tables or create_preview(dataset).tables
        table = next((table for table in tables if form["sheet"] in table.sheet_names), None)
        indices_by_label = {column.label: index for index, column in enumerate(table.columns if table else [])}
        labels = [*map(_decode_label, form.getlist("column"))]
        if not (table and labels and set(labels) <= indices_by_label.keys()):
            raise InputError(f"{form['sheet']} no longer has these columns. Reload the page.")
        family = table.create_family(sorted({indices_by_label[label] for label in labels}))
        name = collapse_whitespace(form.get("name", ""))
        kind = form.get("kind") or (family.implied_kind if name and not family.role.kind else "")
        role = roles.Role(kind, name if kind in roles.NAME_PROMPTS else "")
        editor.set_options(roles.assign_role(dataset.options, table.header, table.roles, family.indices, role))
    return _redirect_to_page(editor)


@blueprint.post("/choice")
def apply_choice() -> Any:
    form = flask.request.form
    with _edit_settings() as editor:
        change_values = choices.remove_values if form.get("action") == "remove" else choices.merge_values
        values = choices.decode_values(form["values"]) if "values" in form else _parse_option_fields()
        if not values or (
            change_values is choices.merge_values and any(item in (None, ()) for item in values.values())
        ):
            raise InputError("Fill in a value first.")
        editor.set_options(change_values(editor.read_options(), values))
    return _redirect_to_page(editor)


@blueprint.post("/options")
def set_options() -> Any:
    with _edit_settings() as editor:
        editor.set_options(_parse_option_fields())
    return _redirect_to_page(editor)


@blueprint.post("/word-columns")
def select_word_columns() -> Any:
    form = flask.request.form
    with _edit_settings() as editor:
        tables = read_word_tables(read_dataset(get_study(), editor.dataset).settings)
        columns = {column.reference: column for column in list_word_columns(tables, {})}
        properties = {}
        for reference in form.getlist("column"):
            if reference not in columns:
                raise UnknownNameError("column", reference, columns)
            name = collapse_whitespace(form.get(f"name:{reference}", "")) or reference
            if name in properties:
                raise InputError(f"Two columns are named {name}. Rename one.")
            properties[name] = reference
        editor.edit.set_settings({"word_property": properties or None})
    return _redirect_to_page(editor)


@contextmanager
def _edit_settings() -> Iterator[SettingsEditor]:
    """Yield an editor of the form's data set. An error names the page's controls in place of options."""
    try:
        with edit_files() as edit:
            yield SettingsEditor(edit, flask.request.form.get("dataset"))
    except EditConflictError:
        raise
    except InputError as error:
        raise InputError(format_message(error.message, option_fields.LABELS)) from None


def _redirect_to_page(editor: SettingsEditor) -> Any:
    form = flask.request.form
    url = flask.url_for(
        ".show_page", dataset=editor.dataset, split_family=form.getlist("split_family"), all=form.get("all")
    )
    return flask.redirect(url, 303)


def _list_study_files(dataset: Dataset) -> list[tuple[str, Path]]:
    """Return each file with the key that names it."""
    respondents = [dataset.options.respondents] if dataset.options.respondents else []
    paths_by_key = {"inputs": dataset.inputs, "respondents": respondents, "word_table": dataset.settings.word_table}
    return [(key, path) for key, paths in paths_by_key.items() for path in paths]


def _parse_option_fields() -> dict[str, Any]:
    form = flask.request.form
    return {
        name: option_fields.parse_value(field, "\n".join(form.getlist(name)))
        for name, field in option_fields.FIELDS.items()
        if name in form
    }


def _decode_label(text: str) -> str:
    """A label is sent as JSON, because a browser rewrites the line breaks in a form's values."""
    try:
        return str(json.loads(text))
    except ValueError:
        raise InputError("The form names no valid column. Reload the page.") from None
