"""The figure class: a title, contents and a caption at a journal's width, saved with editable text."""

import io
import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, override

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, Formatter

from assocnet.config.figures import FigureOptions
from assocnet.core.errors import UnknownNameError
from assocnet.core.files import write_atomically
from assocnet.output.plots.font_cache import omit_shaping_tables
from assocnet.output.plots.fonts import (
    DEFAULT_FONT,
    describe_missing_characters,
    find_fallback_fonts,
    find_font,
    list_missing_characters,
)
from assocnet.output.plots.style import (
    MARGIN,
    MAX_HEIGHT,
    NOTE_COLOUR,
    POINTS_PER_INCH,
    SMALL_FONT_SIZE,
    TITLE_FONT_SIZE,
    FigureStyle,
)
from assocnet.output.plots.wording import Wording, save_phrases

FILE_FORMATS = ("png", "svg", "pdf")
DEFAULT_OPTIONS = FigureOptions()
_UNDATED_METADATA = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
PANEL_GAP = 8  # to add to each of the `heights` of `Plot.add_panels`, for its padding
_TEXT_GAP = 5  # between the contents and the title or the caption


class Plot(Figure):
    """A Matplotlib figure that displays itself in a notebook. Equal figures are saved as equal bytes.

    `title` and `caption` are its texts above and below. `font_note` says which font to install, if one is missing.
    """

    def __init__(self, style: FigureStyle, height: float, title: str = "", caption: str = "") -> None:
        """Reserve `height` points for axes in a constrained layout. The title and the caption add to that."""
        self.style = style
        self.title, self.caption = _complete_texts(style, title, caption)
        self.default_title = title  # also if an option replaces or removes it
        self.font_note = ""
        title, caption = _wrap_texts(style, self.title, self.caption)
        top, bottom = _measure_margins(style, title, caption)
        total_height = top + height + bottom
        left = MARGIN / style.width
        self._content_bounds = (left, bottom / total_height, 1 - 2 * left, height / total_height)
        self._content_height = height
        layout = ConstrainedLayoutEngine(rect=self._content_bounds, w_pad=0.02, h_pad=0.02)
        super().__init__(figsize=(style.width / POINTS_PER_INCH, total_height / POINTS_PER_INCH), layout=layout)
        if title:
            y = 1 - MARGIN / total_height
            self.text(left, y, title, size=TITLE_FONT_SIZE, weight="bold", va="top", in_layout=False)
        if caption:
            y = (bottom - _TEXT_GAP) / total_height
            self.text(left, y, caption, size=SMALL_FONT_SIZE, color=NOTE_COLOUR, va="top", in_layout=False)

    def add_panels(self, heights: Sequence[float]) -> list[Axes]:
        """Add axes from top to bottom. Each has its own margins, and its height includes its labels."""
        grid = self.add_gridspec(len(heights), 1, height_ratios=heights)
        return [self.add_subplot(grid[index].subgridspec(1, 1)[0]) for index in range(len(heights))]

    def add_canvas(self) -> Axes:
        """Replace the layout by invisible axes in points, from (0, 0), top left, to (`content_width`, `height`)."""
        self.set_layout_engine(None)
        axes = self.add_axes(self._content_bounds, xlim=(0, self.style.content_width), ylim=(self._content_height, 0))
        axes.set(xticks=[], yticks=[])  # even invisible ticks would be created
        axes.set_axis_off()
        return axes

    @override
    def savefig(self, fname: str | Path | IO[bytes], **options: Any) -> None:  # type: ignore[override]
        file_format = options.get("format") or Path(fname if isinstance(fname, str | Path) else "").suffix[1:].lower()
        if file_format in _UNDATED_METADATA:
            options.setdefault("metadata", _UNDATED_METADATA[file_format])
        with self.style.apply_settings(), omit_shaping_tables() if file_format == "pdf" else nullcontext():
            super().savefig(fname, **options)

    def to_bytes(self, file_format: str, **options: Any) -> bytes:
        """Return the contents of a file in one of `FILE_FORMATS`."""
        self.savefig(image := io.BytesIO(), format=file_format, **options)
        return image.getvalue()

    def _repr_png_(self) -> bytes:
        return self.to_bytes("png", dpi=120)


def measure_free_height(style: FigureStyle, title: str, caption: str) -> float:
    """Return the largest `height` with which a `Plot` with these texts fits a page."""
    return MAX_HEIGHT - sum(_measure_margins(style, *_wrap_texts(style, *_complete_texts(style, title, caption))))


def _complete_texts(style: FigureStyle, title: str, caption: str) -> tuple[str, str]:
    title = title if style.options.title is None else style.options.title
    return title, " ".join(filter(None, [caption, style.footnote]))


def _wrap_texts(style: FigureStyle, title: str, caption: str) -> tuple[str, str]:
    width = style.content_width
    return style.wrap_text(title, width, TITLE_FONT_SIZE, weight="bold"), style.wrap_text(
        caption, width, SMALL_FONT_SIZE
    )


def _measure_margins(style: FigureStyle, title: str, caption: str) -> tuple[float, float]:
    """Return the heights above and below the contents, for wrapped texts."""
    top = style.measure_height(title, TITLE_FONT_SIZE) + _TEXT_GAP if title else 0
    bottom = style.measure_height(caption, SMALL_FONT_SIZE) + _TEXT_GAP if caption else 0
    return MARGIN + top, MARGIN + bottom


class _LocalisedFormatter(Formatter):
    """Gives the ticks of another formatter the separators of a wording."""

    def __init__(self, formatter: Formatter, wording: Wording) -> None:
        self._formatter = formatter
        self._wording = wording

    @override
    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._wording.localise_number(self._formatter(x, pos))

    @override
    def set_locs(self, locs: list[float]) -> None:
        self._formatter.set_locs(locs)

    @override
    def get_offset(self) -> str:
        return self._formatter.get_offset()


def _finish_layout(figure: Plot) -> None:
    """Localise the ticks, and freeze the layout, which would otherwise shift a little whenever the figure is saved."""
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if not isinstance(axis.get_major_locator(), FixedLocator) and not axis.have_units():  # else words
            axis.set_major_formatter(_LocalisedFormatter(axis.get_major_formatter(), figure.style.wording))
    with figure.style.apply_settings():
        if figure.axes and (engine := figure.get_layout_engine()):
            engine.execute(figure)
            figure.set_layout_engine(None)


def draw_figure(
    draw: Callable[[FigureStyle], Plot], options: FigureOptions = DEFAULT_OPTIONS, footnote: str = ""
) -> Plot:
    """Call `draw`, and call it again with further fonts if its text has characters that the chosen font lacks."""

    def draw_with_fonts(fonts: list[str]) -> tuple[Plot, set[str]]:
        style = FigureStyle(options, fonts, footnote)
        with style.apply_settings():
            figure = draw(style)
            texts = [text.get_text() for text in figure.findobj(Text)]
        return figure, list_missing_characters("".join(texts), fonts)

    fonts = list(dict.fromkeys([find_font(options.font or DEFAULT_FONT), DEFAULT_FONT]))
    figure, missing_characters = draw_with_fonts(fonts)
    # With the right widths, other labels may fit, which can need yet another font.
    while missing_characters and (added_fonts := set(find_fallback_fonts(missing_characters)) - set(fonts)):
        fonts += sorted(added_fonts)
        figure, missing_characters = draw_with_fonts(fonts)
    _finish_layout(figure)
    if missing_characters:
        figure.font_note = describe_missing_characters(missing_characters)
        logging.getLogger(__name__).warning("%s", figure.font_note)
    if options.save_wording:
        save_phrases(Path(options.save_wording), figure.style.wording.used_phrases)
    return figure


def save_plot(figure: Plot, path: Path | None) -> Plot:
    """Write the figure to `path`, unless that is None, and return the figure."""
    if path is not None:
        if (extension := path.suffix[1:].lower()) not in FILE_FORMATS:
            raise UnknownNameError("file extension for a plot", extension, FILE_FORMATS)
        with write_atomically(path, force=True) as temporary_path:
            figure.savefig(temporary_path)
    return figure
