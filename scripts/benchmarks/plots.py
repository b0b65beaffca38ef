"""Learning curves, as small SVG files."""

from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from .scenarios import Floats

Curves = dict[str, Floats]  # A value for each event, by the name of the learner.

POINTS = 40
COLOURS = ("#0072b2", "#56b4e9", "#d55e00", "#e69f00")


def draw(path: Path, quantity: str, panels: dict[str, Curves], *, cumulative: bool) -> str:
    """Plots running totals, or means over equal stretches, and returns the Markdown image."""
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    rows = -(-len(panels) // columns)
    figure = Figure((max(6, 3 * columns), 2.2 * rows + 0.6), layout="constrained")
    for position, (title, curves) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, position + 1)
        for colour, (name, values) in zip(COLOURS, curves.items(), strict=False):
            stretches = np.array_split(values, min(POINTS, len(values)))
            sums, sizes = np.array([(part.sum(), len(part)) for part in stretches]).T
            heights = sums.cumsum() if cumulative else sums / sizes
            axes.plot(sizes.cumsum(), heights, color=colour, label=name)
        axes.set_title(title, fontsize="medium", parse_math=False)
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("events", fontsize="medium")
    figure.supylabel(quantity, fontsize="medium")
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside upper center", ncols=len(names), frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Text stays text, and the same curves give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fedbandit"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
    return f"![{quantity.capitalize()}: {'; '.join(panels)}]({path.parent.name}/{path.name})"
