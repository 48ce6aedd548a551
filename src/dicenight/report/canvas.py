"""The look of every figure, its layout and its fonts. Only this module loads matplotlib."""

import io
import logging
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, blended_transform_factory

from dicenight.report import Format
from dicenight.report.plots import GREY, INK, MOST_LABELS
from dicenight.storage.files import FIGURE_MAKER

log = logging.getLogger("dicenight")

_FONT = "DejaVu Sans"
# In inches. The heights are those of the axes: a figure is as high as its labels make it.
_WIDTH, _HEIGHT, _ROW_HEIGHT, _MARGIN, _NARROWEST_AXES = 4.5, 2.3, 0.24, 0.06, 1.2
_POINTS_AN_INCH = 72
_PNG_DOTS_AN_INCH = 300
_METADATA: dict[str, dict[str, str | None]] = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "png": {"Software": FIGURE_MAKER},
    "pdf": {"Creator": FIGURE_MAKER, "CreationDate": None},
}
_STYLE = {
    "font.size": 9,
    "font.sans-serif": [_FONT],
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "dicenight",
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e9ebf0",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "lines.markersize": 4,
    "lines.linewidth": 1.6,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), GREY),
}
_style_is_global = threading.RLock()


def drawn(
    draw: Callable[[Axes], object], rows: int, kind: Format, title: str, caption: str, labels: str
) -> bytes:
    """All but an SVG carry the title and the caption, and fonts for those and the `labels`."""
    text = filter(str.isprintable, "" if kind == "svg" else title + caption + labels)
    fonts = _fonts_with(_lacking(font_manager.findfont(_FONT), set(text)))
    defaults: Any = {
        key: value for key, value in mpl.rcParamsDefault.items() if not key.startswith("backend")
    }
    # A PDF can embed any font as type 3, but only TrueType as type 42.
    style = _STYLE | {
        "font.family": ["sans-serif", *fonts],
        "pdf.fonttype": 3 if fonts else 42,
    }
    height = _ROW_HEIGHT * max(rows, 2.5) if 0 < rows <= MOST_LABELS else _HEIGHT
    with _style_is_global, mpl.rc_context(defaults | style), warnings.catch_warnings():
        # About missing glyphs. A browser supplies an SVG's, and `_fonts_with` tells of the others.
        warnings.simplefilter("ignore", UserWarning)
        page = Figure((_WIDTH, height), _POINTS_AN_INCH)
        axes = page.add_axes((0.15, 0, 0.8, 1))
        draw(axes)
        box = _fit(axes)
        if kind != "svg":
            title, caption = textwrap.fill(title, 52), textwrap.fill(caption, 80)
            page.text(0, (box.y1 + _MARGIN) / height, title, size=10, va="bottom")
            page.text(0, (box.y0 - _MARGIN) / height, caption, size=7, va="top")
        file, dots = io.BytesIO(), _PNG_DOTS_AN_INCH if kind == "png" else _POINTS_AN_INCH
        crop = box if kind == "svg" else "tight"
        page.savefig(file, format=kind, dpi=dots, metadata=_METADATA[kind], bbox_inches=crop)
    return file.getvalue()


def _fit(axes: Axes) -> Bbox:
    """Narrows the axes until their labels fit the width, and gives the inches that all takes.

    It measures once: matplotlib's own layouts take twice as long as drawing.
    """
    renderer = RendererSVG(1, 1, io.StringIO())  # type: ignore[no-untyped-call]
    if legend := axes.get_legend():
        over_the_page = blended_transform_factory(axes.figure.transFigure, axes.transAxes)
        legend.set_bbox_to_anchor((0.5, 1), over_the_page)
    outer = axes.get_tightbbox(renderer, for_layout_only=True) or axes.bbox
    inner, outer = (Bbox(own.get_points() / _POINTS_AN_INCH) for own in (axes.bbox, outer))
    left, right = inner.x0 - outer.x0, max(outer.x1 - inner.x1, 2 * _MARGIN)
    width = max(_WIDTH - left - right, _NARROWEST_AXES)
    axes.set_position((left / _WIDTH, 0, width / _WIDTH, 1))
    return Bbox.from_extents(0, outer.y0, left + width + right, outer.y1).padded(_MARGIN)


@cache
def _fonts_with(characters: frozenset[str]) -> list[str]:
    """Few installed fonts that have them all between them. It warns of those that none has."""
    if not characters:
        return []
    # Last Resort has a box for every character.
    left = {
        font.name: _lacking(font.fname, characters)
        for font in font_manager.fontManager.ttflist
        if "Last Resort" not in font.name and Path(font.fname).is_file()
    }
    best = min(left, key=lambda name: (len(left[name]), "Sans" not in name, name))
    if left[best] != characters:
        return [best, *_fonts_with(left[best])]
    missing = " ".join(sorted(characters))
    log.warning("No installed font has %s, so PNG and PDF figures show boxes.", missing)
    return []


def _lacking(file: str, characters: Iterable[str]) -> frozenset[str]:
    font = font_manager.get_font(file)
    return frozenset(own for own in characters if not font.get_char_index(ord(own)))
