"""The options that every figure has."""

from collections.abc import Mapping
from typing import Annotated, Any

from assocnet.config.options import Option, Options
from assocnet.core.files import PathLike

WIDTHS = {"page": 170, "column": 85}  # in millimetres

type FigureKeywords = Annotated[
    Any,
    Option(
        "`width` in millimetres, or `page` or `column`; `font`; `greyscale`; `title`; `wording`, a file or a dict that "
        "replaces the fixed phrases; and `save_wording`, a file to which those phrases are added.",
        value_type=object,
        is_command_option=False,
    ),
]
type FigureFont = Annotated[
    str | None,
    Option(
        "The figure's font, which must be installed.",
        default_text="DejaVu Sans",
        metavar="NAME",
        command_name="plot_font",
    ),
]
type Greyscale = Annotated[bool, Option("Draw the figure without colour.")]
type FigureWording = Annotated[
    PathLike | Mapping[str, str] | None,
    Option("A file that replaces the figure's fixed phrases.", value_type=object, metavar="FILE"),
]
type SaveFigureWording = Annotated[
    PathLike | None, Option("Add the figure's fixed phrases to this file, for you to translate.", is_page_option=False)
]


def _parse_width(value: object) -> object:
    if not isinstance(value, str):
        return value
    return WIDTHS.get(text := value.strip().lower()) or float(text.removesuffix("mm"))


class FigureOptions(Options):
    """How a figure is drawn."""

    width: Annotated[
        float | str,
        Option(
            "The figure's width in millimetres, or `column` for 85. Its text keeps its size.",
            minimum=80,
            maximum=500,
            parse=_parse_width,
            metavar="MM",
            command_name="plot_width",
        ),
    ] = WIDTHS["page"]
    font: FigureFont = None
    greyscale: Greyscale = False
    title: Annotated[
        str | None, Option("Replace the figure's title; '' removes it.", metavar="TEXT", command_name="plot_title")
    ] = None
    wording: FigureWording = None
    save_wording: SaveFigureWording = None
