"""A collection of associations."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated
lazy import time

lazy import pandas as pd

from assocnet.config.common import DEFAULT_PORT, DEFAULT_SETTINGS_FILE, Overwrite, Seed, SettingsFile
from assocnet.config.declaration import validate_arguments
from assocnet.config.options import Option, as_list
from assocnet.core.files import PathLike
lazy from assocnet.analyses.publishing.collected_answers import export_answers
lazy from assocnet.config.collection import Design
lazy from assocnet.output.questionnaires import write_list_files
lazy from assocnet.studies.collection.design import read_design
lazy from assocnet.studies.collection.lists import create_lists
lazy from assocnet.studies.collection.proposals import add_stimuli
lazy from assocnet.studies.collection.reactions import create_read_options
lazy from assocnet.studies.collection.status import CollectionStatus, compute_status
lazy from assocnet.studies.collection.template import write_design
lazy from assocnet.web.collecting.application import serve_task


def _get_design_option(name: str) -> Option:
    field = Design.get_fields()[name]
    return field.option._replace(default_text=field.default_text)


class Collection:
    """The word-association task that the `[collect]` table of a settings file describes, and its answers."""

    @validate_arguments
    def __init__(self, config: SettingsFile = None) -> None:
        """Refer to a collection. Each method reads its design anew."""
        self._settings_path = Path(config or DEFAULT_SETTINGS_FILE)

    @validate_arguments
    def init(
        self,
        stimuli_file: Annotated[
            PathLike | None, Option("A file of stimuli, one on each line.", is_positional=True, command_name="file")
        ] = None,
        *,
        stimulus: Annotated[
            Sequence[str], Option("Stimuli, besides those of the file.", is_variadic=True, metavar="WORD")
        ] = (),
        stimuli_per_person: Annotated[int | None, _get_design_option("stimuli_per_person")] = None,
        answers: Annotated[int | None, _get_design_option("answers")] = None,
        seconds: Annotated[int | None, _get_design_option("seconds")] = None,
        target_count: Annotated[int | None, _get_design_option("target_count")] = None,
        language: Annotated[str | None, _get_design_option("language")] = None,
        consent: Annotated[str | None, _get_design_option("consent")] = None,
        force: Annotated[bool, Option("Replace the design if the settings file has one.")] = False,
    ) -> pd.DataFrame:
        """Write a commented design into the settings file, and add its store to the inputs.

        The file is created if it does not exist. The result has one row, with the design's main values.

        Examples
        --------
        >>> assocnet.Collection("new.toml").init(stimulus=["sea", "sun"], answers=1)["stimuli"].item()
        2
        """
        values = {
            "stimuli": list(stimulus) or None,
            "stimuli_file": stimuli_file,
            "stimuli_per_person": stimuli_per_person,
            "answers": answers,
            "seconds": seconds,
            "target_count": target_count,
            "language": language,
            "consent": consent,
        }
        design = write_design(self._settings_path, values, force)
        row = {
            "file": str(self._settings_path),
            "stimuli": len(design.stimuli),
            "first_stimuli": ", ".join(design.stimuli[:3]),
            "stimuli_per_person": min(design.stimuli_per_person, len(design.stimuli)),
            "answers": design.answers,
            "store": str(design.store),
        }
        return pd.DataFrame([row])

    @validate_arguments
    def write_lists(
        self,
        files: Annotated[
            Sequence[PathLike],
            Option("A .csv file for the table, and a .html file to print.", is_positional=True, metavar="FILES"),
        ] = ("lists.csv", "lists.html"),
        *,
        count: Annotated[
            int | None,
            Option(
                "The number of lists.", minimum=1, default_text="enough for target_count, or for each stimulus once"
            ),
        ] = None,
        seed: Seed = 0,
        force: Overwrite = False,
    ) -> pd.DataFrame:
        """Write balanced lists of stimuli, one for each person, as a table and as printable questionnaires.

        The result has a row for each file, with the number of lists, their length, and the lowest and highest number
        of lists that a stimulus is in.
        """
        design = read_design(self._settings_path)
        lists = create_lists(design, count, seed)
        write_list_files(design, lists, [*map(Path, files)], force)
        min_lists, remainder = divmod(len(lists) * len(lists[0]), len(design.stimuli))
        sizes = {"lists": len(lists), "length": len(lists[0])}
        sizes |= {"min_per_stimulus": min_lists, "max_per_stimulus": min_lists + bool(remainder)}
        return pd.DataFrame([{"file": str(path), **sizes} for path in files])

    @validate_arguments
    def get_status(
        self, top: Annotated[int, Option("How many new stimuli to propose, at most.", minimum=1)] = 50
    ) -> CollectionStatus:
        """Return the progress: `findings`, and the tables `stimuli`, `people`, `quotas` and `proposals`."""
        design = read_design(self._settings_path)
        return compute_status(design, create_read_options(design, self._settings_path), time.time(), top)

    @validate_arguments
    def accept_stimuli(
        self,
        accept: Annotated[
            Iterable[str], Option("Add these words to the stimuli.", metavar="WORD…", is_variadic=True)
        ] = (),
    ) -> list[str]:
        """Add words to the stimuli file, or else to the settings file. Return those that were not yet stimuli."""
        return add_stimuli(self._settings_path, as_list(accept))

    @validate_arguments
    def serve(
        self,
        port: Annotated[
            int, Option("Port to listen on; 0 selects a free one.", minimum=0, maximum=65535)
        ] = DEFAULT_PORT,
        *,
        host: Annotated[str, Option("IP address to listen on.", metavar="ADDRESS")] = "127.0.0.1",
        public_url: Annotated[
            str | None, Option("The URL that participants open, such as https://example.org/words/.", metavar="URL")
        ] = None,
        proxy: Annotated[
            str | None,
            Option(
                "IP address or network of the proxy whose X-Forwarded-For header is trusted.",
                default_text="loopback, if there is a public URL",
                metavar="ADDRESS",
            ),
        ] = None,
        preview: Annotated[bool, Option("Try the task without storing anything.")] = False,
    ) -> None:
        """Serve the task, until interrupted. Changes of the design apply without a restart."""
        serve_task(self._settings_path, host, port, public_url, proxy, preview)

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
