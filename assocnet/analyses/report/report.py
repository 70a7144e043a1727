"""The report's declaration."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

lazy import pandas as pd

from assocnet.analyses import AnalysisContext, Result, Task, register_analysis
from assocnet.analyses.options import MinGroup, OutputFile, TextModel
from assocnet.config.common import MIN_GROUP, AllowFewStimuli, Overwrite
from assocnet.config.figures import FigureFont, FigureWording, Greyscale, SaveFigureWording
from assocnet.config.options import Option
from assocnet.core.errors import InputError
from assocnet.core.files import check_output_path, write_atomically
lazy from assocnet.analyses.report.outline import create_report
lazy from assocnet.analyses.report.recorded import get_article
lazy from assocnet.output.document_docx import write_docx
lazy from assocnet.output.document_html import write_html

_UNSUPPORTED_SUFFIXES = (".pdf", ".doc", ".odt", ".rtf")


@register_analysis(
    "report",
    Task.PUBLISH,
    examples=[{}, {"path": "report.docx", "by": "party", "greyscale": True}],
    direction="unchecked",
    title="Standard report",
    main_options=["by"],
    file_formats=["html", "docx"],
)
def write_report(
    context: AnalysisContext,
    path: OutputFile = Path("report.html"),
    by: Annotated[
        Iterable[str],
        Option(
            "Attributes to compare groups by.",
            default_text="the build's slices; else the first 4 attributes or, with 20 stimuli or more, gender",
            metavar="ATTRIBUTE",
        ),
    ] = (),
    force: Overwrite = False,
    min_group: MinGroup = MIN_GROUP,
    allow_few_stimuli: AllowFewStimuli = False,
    property: Annotated[
        Iterable[str],
        Option(
            "Word properties and answer measures to summarise.",
            default_text="the first 4 of the measures and of the chosen or recognised word properties",
            metavar="NAME",
            refers_to="property",
        ),
    ] = (),
    text_model: TextModel = None,
    font: FigureFont = None,
    greyscale: Greyscale = False,
    wording: FigureWording = None,
    save_wording: SaveFigureWording = None,
) -> Result:
    """Write the study's findings, tables, figures and methods as one HTML or .docx file.

    Columns
    -------
    file

    Raises
    ------
    If the file exists and `force` is false, or if the selection is small enough to identify respondents.
    """
    path = Path(path)
    if (suffix := path.suffix.lower()) in _UNSUPPORTED_SUFFIXES:
        raise InputError(f"A report is an .html or a .docx file, not {suffix}. Print either one to get a PDF.")
    check_output_path(path, force)
    article = get_article(context, create_report)

    def write_file() -> None:
        with write_atomically(path, force) as temporary_path:
            (write_docx if suffix == ".docx" else write_html)(article, temporary_path)

    return Result(pd.DataFrame({"file": [str(path.absolute())]}), write=write_file)
