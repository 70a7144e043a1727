"""Open a study in the browser."""

from pathlib import Path
from typing import Annotated

from assocnet.api import cloze, corpus, network, standalone  # noqa: F401  # importing them registers their analyses
from assocnet.config.common import Port
from assocnet.config.declaration import validate_arguments
from assocnet.config.options import Option
from assocnet.core.files import PathLike, expand_home
lazy from assocnet.web.ui.application import serve_study


@validate_arguments
def serve_ui(
    directory: Annotated[
        PathLike, Option("The study's directory. It is created if needed.", is_positional=True, metavar="DIRECTORY")
    ] = ".",
    *,
    port: Port = 0,
    browser: Annotated[bool, Option("Open the page in the default browser.")] = True,
) -> None:
    """Serve the pages that open, clean, build and analyse the study in `directory`, on 127.0.0.1, until interrupted.

    The pages write the study's ordinary files. `directory` is the current directory while they are served.
    """
    serve_study(expand_home(Path(directory)), port, browser)
