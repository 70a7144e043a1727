"""The figure class and the colours that all plots share."""

import io
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.figure import Figure

from assocnet.core.errors import UnknownNameError
from assocnet.core.files import write_atomically

# The palette of Okabe and Ito, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
_FILE_FORMATS = ("png", "svg", "pdf")
_NARROW_INCHES = 3.7  # 355 CSS pixels
_MAX_NARROW_LABEL_LENGTH = 32  # longer tick labels would leave the axes no room
_CHARACTER_WIDTH = 0.58 / 72  # in inches for each point of font size
_LINE_HEIGHT = 1.25 / 72
_FOOTNOTE_FONT_SIZE = 8


class Plot(Figure):
    """A Matplotlib figure that displays itself in a notebook."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=120)
        return image.getvalue()


@contextmanager
def narrow_plot(figure: Plot) -> Iterator[bool]:
    """Temporarily lay out a figure at a phone's width with unchanged font sizes, and yield whether that is possible.

    It needs a constrained layout, one Axes, and short tick labels. The captions are wrapped again.
    """
    if not _can_narrow(figure):
        yield False
        return
    size = figure.get_size_inches()
    axes = figure.axes[0]
    captions = {text: text.get_text() for text in [*figure.texts, axes.xaxis.label]}
    height = size[1]
    for text, content in captions.items():
        font_size = float(text.get_fontsize())
        width = _NARROW_INCHES / 2 if text is axes.xaxis.label else _NARROW_INCHES
        text.set_text(textwrap.fill(content, int(width / (_CHARACTER_WIDTH * font_size))))
        height += (text.get_text().count("\n") - content.count("\n")) * _LINE_HEIGHT * font_size
    figure.set_size_inches(_NARROW_INCHES, height)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "constrained_layout not applied")  # the bounds show that failure
            figure.draw_without_rendering()
        bounds = figure.get_tightbbox()
        yield bounds.x0 >= 0 and bounds.x1 <= _NARROW_INCHES
    finally:
        figure.set_size_inches(*size)
        for text, content in captions.items():
            text.set_text(content)


def _can_narrow(figure: Plot) -> bool:
    if not figure.get_constrained_layout() or len(figure.axes) != 1 or figure.get_figwidth() <= _NARROW_INCHES:
        return False
    return all(len(label.get_text()) <= _MAX_NARROW_LABEL_LENGTH for label in figure.axes[0].get_yticklabels())


def add_footnote(figure: Plot, text: str) -> None:
    """Add `text` below the axes, and enlarge the figure by its height."""
    width, height = figure.get_size_inches()
    text_width = width / 2 if figure.legends else width  # a figure's legend is at the lower right
    lines = textwrap.wrap(text, int(text_width / (_CHARACTER_WIDTH * _FOOTNOTE_FONT_SIZE)))
    new_height = height + (len(lines) + 1) * _LINE_HEIGHT * _FOOTNOTE_FONT_SIZE
    figure.set_size_inches(width, new_height)
    if not figure.get_constrained_layout():  # keep the size of the contents, and their distance from the top
        scale = height / new_height
        for axes in figure.axes:
            left, bottom, axes_width, axes_height = axes.get_position(original=True).bounds
            axes.set_position((left, 1 - (1 - bottom) * scale, axes_width, axes_height * scale))
        for caption in figure.texts:
            caption.set_y(1 - (1 - caption.get_position()[1]) * scale)
    figure.supxlabel("\n".join(lines), fontsize=_FOOTNOTE_FONT_SIZE, color="0.25", x=0.01, ha="left")


def save_plot(figure: Plot, path: Path | None) -> Plot:
    """Write the figure to `path`, unless that is None, and return the figure."""
    if path is not None:
        if (extension := path.suffix[1:].lower()) not in _FILE_FORMATS:
            raise UnknownNameError("file extension for a plot", extension, _FILE_FORMATS)
        with write_atomically(path, force=True) as temporary_path:
            figure.savefig(temporary_path, dpi=200)
    return figure
