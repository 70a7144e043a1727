"""What a figure is drawn with: its width, fonts, colours and wording. All lengths are in points."""

import functools
import logging
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from string.templatelib import Template
from typing import Any

import matplotlib.style
import regex
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from assocnet.config.figures import FigureOptions
from assocnet.output.plots.font_cache import cache_fonts
from assocnet.output.plots.fonts import DEFAULT_FONT, measure_line_height
from assocnet.output.plots.wording import Wording

POINTS_PER_INCH = 72
POINTS_PER_MILLIMETRE = POINTS_PER_INCH / 25.4
MAX_HEIGHT = 230 * POINTS_PER_MILLIMETRE  # of a figure with its title and caption
SMALL_FONT_SIZE = 7  # the smallest that journals accept
FONT_SIZE = 8
TITLE_FONT_SIZE = 9
LINE_HEIGHT = 1.3  # of the default font, in multiples of the font size
_FALLBACK_LINE_HEIGHT = 1.55  # scripts such as Thai and Devanagari stack marks above and below a letter
MARGIN = 3
_MAX_NAME_WIDTH = 250
MUTED_COLOUR = "0.62"  # of marks without evidence
NOTE_COLOUR = "0.3"  # of secondary text
MARKERS = "osD^vP*"
# The palette of Okabe and Ito, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_GREYS = ("0", "0.5", "0.25", "0.65", "0.1", "0.4", "0.58")
_SETTINGS = {
    "font.size": FONT_SIZE,
    "font.sans-serif": [DEFAULT_FONT],
    "axes.titlesize": FONT_SIZE,
    "axes.titlelocation": "left",
    "axes.titley": 1,  # no axes have ticks on top, which an automatic position would look for at each draw
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.labelsize": SMALL_FONT_SIZE,
    "ytick.labelsize": SMALL_FONT_SIZE,
    "legend.fontsize": FONT_SIZE,
    "legend.frameon": False,
    "text.parse_math": False,  # users' text stays text
    "text.hinting": "no_hinting",  # a label is as wide in pixels as in outlines
    "savefig.dpi": 300,
    "svg.fonttype": "none",  # editable text
    "svg.hashsalt": "assocnet",  # the same ids in every run
    "pdf.fonttype": 42,  # editable text
}
_SETTINGS_LOCK = threading.RLock()  # Matplotlib's settings are global, and the explorer draws in several threads


class FigureStyle:
    """The user's options, as a function that draws a figure needs them.

    Every fixed phrase passes through `translate`. `colours[i]` and `MARKERS[i]` stand for group i, and nothing else
    in a figure with groups. A figure without groups uses `colours[0]` for its data.
    """

    def __init__(self, options: FigureOptions, fonts: Sequence[str], footnote: str = "") -> None:
        self.options = options
        self.fonts = tuple(fonts)
        self.width = float(options.width) * POINTS_PER_MILLIMETRE
        self.content_width = self.width - 2 * MARGIN
        self.colours = _GREYS if options.greyscale else _COLOURS
        self.wording = Wording(options.wording)
        self.footnote = self.wording.translate_sentences(footnote)  # follows the caption
        min_line_height = LINE_HEIGHT if self.fonts[-1] == DEFAULT_FONT else _FALLBACK_LINE_HEIGHT
        self.line_height = max(min_line_height, measure_line_height(self.fonts[0]) + 0.05)

    def translate(self, phrase: str | Template) -> str:
        """Return a fixed phrase in the user's wording. See `Wording.translate`."""
        return self.wording.translate(phrase)

    def measure_text(self, text: str, font_size: float = FONT_SIZE, weight: str = "normal") -> float:
        """Return the width of the longest line."""
        return font_size * max(_measure_line(line, self.fonts, weight) for line in text.split("\n"))

    def measure_height(self, text: str, font_size: float = FONT_SIZE) -> float:
        """Return the height of all lines."""
        return (text.count("\n") + 1) * self.line_height * font_size

    def shorten_name(self, name: str) -> str:
        """Return a name from the data, such as a stimulus, at a length that suits a title or a caption."""
        return self.wrap_text(name, _MAX_NAME_WIDTH, max_lines=1)

    def wrap_text(
        self,
        text: str,
        width: float,
        font_size: float = FONT_SIZE,
        max_lines: int | None = None,
        weight: str = "normal",
    ) -> str:
        """Break text into lines of at most `width`. Text beyond `max_lines` is replaced by an ellipsis."""

        def measure_width(part: str) -> float:
            return self.measure_text(part, font_size, weight)

        def split_word(word: str) -> list[str]:
            """Break a long word after its connectors, and between any two characters if that does not suffice."""
            if measure_width(word) <= width:
                return [word]
            parts = regex.findall(r"[^_/-]+[_/-]*|[_/-]+", word)
            return (
                [item for part in parts for item in split_word(part)] if len(parts) > 1 else regex.findall(r"\X", word)
            )

        space_width = measure_width("x x") - measure_width("xx")
        lines: list[str] = []
        line_width = width
        for word in regex.findall(r"[^\s]+(?:\u00a0[^\s]+)*", text):
            for index, part in enumerate(split_word(word)):
                added_width = measure_width(part) + space_width * (index == 0)
                if not lines or line_width + added_width > width:
                    lines.append(part)
                    line_width = measure_width(part)
                else:
                    lines[-1] += " " * (index == 0) + part
                    line_width += added_width
            if max_lines and len(lines) > max_lines:
                graphemes = regex.findall(r"\X", lines[max_lines - 1])
                while graphemes and measure_width("".join(graphemes) + "…") > width:
                    graphemes.pop()
                return "\n".join([*lines[: max_lines - 1], "".join(graphemes).rstrip(" ,") + "…"])
        return "\n".join(lines)

    @contextmanager
    def apply_settings(self) -> Iterator[None]:
        """Replace Matplotlib's settings, the user's own too, while a figure is drawn or saved."""
        # The generic family is for SVG viewers that have none of the fonts.
        settings: dict[str, Any] = _SETTINGS | {"font.family": [*self.fonts, "sans-serif"]}
        with (
            _SETTINGS_LOCK,
            matplotlib.style.context(["default", settings]),
            cache_fonts(),
            warnings.catch_warnings(),
        ):
            warnings.filterwarnings("ignore", "Glyph .* missing from")  # `draw_figure` gives one message instead
            yield


def _is_relevant_record(record: logging.LogRecord) -> bool:
    """A font without a bold face is drawn in its regular one, which needs no message."""
    return "Failed to find font weight" not in str(record.msg)


logging.getLogger("matplotlib.font_manager").addFilter(_is_relevant_record)


@functools.lru_cache(maxsize=50_000)
def _measure_line(line: str, fonts: tuple[str, ...], weight: str) -> float:
    """Return the width at a font size of 1."""
    font = FontProperties(family=list(fonts), size=100, weight=weight)
    return text_to_path.get_text_width_height_descent(line, font, ismath=False)[0] / 100 if line else 0
