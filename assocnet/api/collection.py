"""A collection of associations."""

from pathlib import Path
from typing import Annotated

from assocnet.config.common import DEFAULT_PORT, DEFAULT_SETTINGS_FILE, SettingsFile
from assocnet.config.declaration import validate_arguments
from assocnet.config.options import Option
lazy from assocnet.web.collecting.application import serve_task


class Collection:
    """The word-association task that the `[collect]` table of a settings file describes, and its answers."""

    @validate_arguments
    def __init__(self, config: SettingsFile = None) -> None:
        """Refer to a collection. Each method reads its design anew."""
        self._settings_path = Path(config or DEFAULT_SETTINGS_FILE)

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
