"""A collection of associations."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated
lazy import time

from assocnet.config.common import DEFAULT_PORT, DEFAULT_SETTINGS_FILE, SettingsFile
from assocnet.config.declaration import validate_arguments
from assocnet.config.options import Option, as_list
lazy from assocnet.studies.collection.design import read_design
lazy from assocnet.studies.collection.proposals import add_stimuli
lazy from assocnet.studies.collection.reactions import create_read_options
lazy from assocnet.studies.collection.status import CollectionStatus, compute_status
lazy from assocnet.web.collecting.application import serve_task


class Collection:
    """The word-association task that the `[collect]` table of a settings file describes, and its answers."""

    @validate_arguments
    def __init__(self, config: SettingsFile = None) -> None:
        """Refer to a collection. Each method reads its design anew."""
        self._settings_path = Path(config or DEFAULT_SETTINGS_FILE)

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
