"""Labelled tables, read from a folder or generated."""

import csv
import gzip
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .scenarios import Floats

LABEL = "label"
GENERATED_ROWS = 10_000

Columns = Sequence[NDArray[Any]]


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[list[str]]
    labels: list[str]

    @property
    def classes(self) -> list[str]:
        return sorted(set(self.labels))

    def write(self, path: Path) -> Path:
        with path.open("w", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow([*self.columns, LABEL])
            writer.writerows(
                [*row, label] for row, label in zip(self.rows, self.labels, strict=True)
            )
        return path

    def losses(self, actions: Sequence[str]) -> Floats:
        """1 for each wrong choice and 0 for each right one."""
        return np.array([a != b for a, b in zip(actions, self.labels, strict=True)], np.float64)

    def relabelled_halfway(self) -> Table:
        """The first half, then a whole pass from the middle on, with the labels rotated."""
        half, classes = len(self.rows) // 2, self.classes
        moved = dict(zip(classes, classes[1:] + classes[:1], strict=True))
        later = [moved[label] for label in self.labels[half:] + self.labels[:half]]
        return replace(self, rows=self.rows + self.rows[:half], labels=self.labels[:half] + later)


def read_folder(folder: Path) -> list[Table]:
    """The CSV files, gzipped or not, that have a `label` column."""
    tables = []
    for path in sorted([*folder.glob("*.csv"), *folder.glob("*.csv.gz")]):
        opener = gzip.open if path.suffix == ".gz" else open
        with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file)
            columns = next(reader, [])
            if LABEL not in columns:
                continue
            rows = [row for row in reader if row]
        position = columns.index(LABEL)
        del columns[position]
        labels = [row.pop(position) for row in rows]
        tables.append(Table(path.name.partition(".csv")[0], columns, rows, labels))
    return tables


def generate(seed: int) -> list[Table]:
    """Tables with the kinds of structure that a linear model of the raw columns misses."""
    tables = []
    for make in (_clusters, _skewed, _crossed, _noisy):
        columns, classes = make(np.random.default_rng(seed))
        names = [f"x{number}" for number in range(len(columns))]
        cells = [[_cell(value) for value in column.tolist()] for column in columns]
        rows = [list(row) for row in zip(*cells, strict=True)]
        labels = [f"class{number}" for number in classes.tolist()]
        tables.append(Table(make.__name__.lstrip("_"), names, rows, labels))
    return tables


def _cell(value: float | str) -> str:
    if isinstance(value, str):
        return value
    return "NA" if np.isnan(value) else f"{value:.5g}"


def _clusters(rng: np.random.Generator) -> tuple[Columns, NDArray[Any]]:
    """Each of 8 classes is three separate clouds, in columns of unlike scales and offsets."""
    cloud = rng.integers(24, size=GENERATED_ROWS)
    points = rng.normal(size=(24, 10))[cloud] + rng.normal(0, 0.7, (GENERATED_ROWS, 10))
    points = (points + rng.uniform(-5, 5, 10)) * 10 ** rng.uniform(-2, 3, 10)
    return list(points.T), cloud % 8


def _skewed(rng: np.random.Generator) -> tuple[Columns, NDArray[Any]]:
    """The class is linear in the logarithms of long-tailed columns, with 5% of cells missing."""
    logs = rng.normal(size=(GENERATED_ROWS, 12))
    scores = logs @ rng.normal(size=(12, 4)) + rng.gumbel(0, 0.5, (GENERATED_ROWS, 4))
    values = np.exp(logs * rng.uniform(1, 2.5, 12) + rng.uniform(0, 6, 12))
    values[rng.random(values.shape) < 0.05] = np.nan
    return list(values.T), np.asarray(scores.argmax(axis=1))


def _crossed(rng: np.random.Generator) -> tuple[Columns, NDArray[Any]]:
    """Categories that matter mostly in pairs, and one with 2,000 values that means nothing."""
    sizes = (3, 4, 5, 6, 8, 12, 2_000)
    codes = [rng.integers(size, size=GENERATED_ROWS) for size in sizes]
    scores = rng.gumbel(0, 0.3, (GENERATED_ROWS, 5)) + rng.normal(0, 0.6, (12, 5))[codes[5]]
    for a, b in ((0, 3), (1, 2)):
        scores += rng.normal(size=(sizes[a], sizes[b], 5))[codes[a], codes[b]]
    return [np.char.add("v", column.astype(str)) for column in codes], scores.argmax(axis=1)


def _noisy(rng: np.random.Generator) -> tuple[Columns, NDArray[Any]]:
    """Five of 80 columns matter, through a product, a threshold and a distance."""
    x = rng.normal(size=(GENERATED_ROWS, 80))
    scores = np.stack([x[:, 0] + x[:, 0] * x[:, 1], 2.0 * (x[:, 2] > 0.5), abs(x[:, 3]) - x[:, 4]])
    scores += rng.gumbel(0, 0.2, scores.shape)
    return list(rng.permutation(x.T)), scores.argmax(axis=0)
