"""Results as Markdown, and their places in the docs."""

import math
import os
import platform
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path


@dataclass(frozen=True)
class Figure:
    """A measurement. Its target bounds the ratio to `other`, or the value if there is no other."""

    what: str
    value: float
    other: tuple[str, float] | None = None
    at_most: float | None = None
    at_least: float | None = None

    def cells(self) -> list[str]:
        if self.other is None:
            return [self.what, number(self.value), "", "", *self._verdict(self.value)]
        name, reference = self.other
        ratio = self.value / reference if reference > 0 else math.inf
        compared = f"{name}: {number(reference)}"
        return [self.what, number(self.value), compared, number(ratio), *self._verdict(ratio)]

    def _verdict(self, judged: float) -> tuple[str, str]:
        if self.at_most is not None:
            return f"≤ {self.at_most:,g}", "yes" if judged <= self.at_most else "**no**"
        if self.at_least is not None:
            return f"≥ {self.at_least:,g}", "yes" if judged >= self.at_least else "**no**"
        return "", ""


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def table(header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    cells = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *cells])


def figures(rows: Iterable[Figure]) -> str:
    header = ["Measure", "fedbandit", "Against", "Ratio", "Target", "Met"]
    return table(header, (row.cells() for row in rows))


def machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cores = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"
    return f"Measured on {cores}, with VW {version('vowpalwabbit')} and NumPy {version('numpy')}."


def fill_in(page: Path, place: str, text: str) -> None:
    """Replaces what stands between <!-- place --> and <!-- end --> in the page."""
    before, start, rest = page.read_text().partition(f"<!-- {place} -->\n")
    _, end, after = rest.partition("<!-- end -->")
    if not end:
        raise ValueError(f"{page} has no place marked {place!r}")
    page.write_text(f"{before}{start}\n{text}\n\n{end}{after}")
