"""What every section of a benchmark is given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from . import tables


@dataclass(frozen=True)
class Job:
    folder: Path  # Of labelled CSV files.
    scratch: Path  # Removed afterwards.
    plots: Path
    repeats: int  # Seeds for learning, and runs for speed.

    @cached_property
    def tables(self) -> list[tables.Table]:
        found = tables.read_folder(self.folder)
        if not found:
            raise SystemExit(f"{self.folder} has no .csv or .csv.gz file with a `label` column")
        return found

    @property
    def seeds(self) -> range:
        return range(101, 101 + self.repeats)
