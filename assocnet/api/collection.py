"""A collection of associations."""

from pathlib import Path
from typing import Annotated

from assocnet.config.common import DEFAULT_PORT, DEFAULT_SETTINGS_FILE, Overwrite, Port, SettingsFile
from assocnet.config.declaration import validate_arguments
from assocnet.config.options import Option
from assocnet.core.files import PathLike
lazy from assocnet.analyses.publishing.collected_answers import export_answers
lazy from assocnet.studies.collection.design import read_design
lazy from assocnet.studies.collection.questionnaires import Questionnaires
lazy from assocnet.web.collecting.application import create_task_app
lazy from assocnet.web.server import serve_app


class Collection:
    """The word-association task that the `[collect]` table of a settings file describes, and its answers."""

    @validate_arguments
    def __init__(self, config: SettingsFile = None) -> None:
        """Refer to a collection. Each method reads its design anew."""
        self._settings_path = Path(config or DEFAULT_SETTINGS_FILE)

    @validate_arguments
    def serve(self, port: Port = DEFAULT_PORT) -> None:
        """Serve the task, until interrupted."""
        serve_app(create_task_app(Questionnaires(read_design(self._settings_path))), port)

    @validate_arguments
    def export(
        self,
        path: Annotated[PathLike, Option("A .csv, .tsv, .xlsx or .parquet file.", is_positional=True)],
        force: Overwrite = False,
    ) -> Path:
        """Write every participant's answers as one table, which builds to the same graph as the store.

        Raises
        ------
        InputError
            If nobody has answered yet, or if the file exists and `force` is false.
        """
        export_answers(read_design(self._settings_path).store, Path(path), force)
        return Path(path)
