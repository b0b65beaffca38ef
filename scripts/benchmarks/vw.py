"""Vowpal Wabbit as a learner. It reads a file itself, and its choices are kept on disk.

Its --cbify reductions show the learner only the chosen action's cost. They draw from a fixed seed,
which --random_seed does not change, so each input is played once.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np
from harness import ROOT, run

from .ads import Ads, Population, standardised
from .tables import Table

CACHE = ROOT / "build" / "bench" / "vw"
COMMAND = [sys.executable, "-m", "vowpalwabbit", "--quiet"]
TUNED_FOR_TABLES = ["--epsilon", "0", "-l", "2"]
TUNED_FOR_ADS = ["--squarecb", "--gamma_scale", "1000", "-l", "0.05"]
MISSING = ("", "NA")


def write_lines(lines: Iterable[str], path: Path) -> Path:
    with path.open("w") as file:
        file.writelines(lines)
    return path


def table_arguments(table: Table) -> list[str]:
    return ["--cbify", str(len(table.classes)), "--cb_explore_adf"]


def table_lines(table: Table, *, standardise: bool) -> list[str]:
    numbers = {label: number for number, label in enumerate(table.classes, start=1)}
    columns = [
        _table_column(f"f{position}", cells, standardise=standardise)
        for position, cells in enumerate(zip(*table.rows, strict=True))
    ]
    return [
        f"{numbers[label]} |{''.join(row)}\n"
        for label, row in zip(table.labels, zip(*columns, strict=True), strict=True)
    ]


def _table_column(name: str, cells: tuple[str, ...], *, standardise: bool) -> list[str]:
    """Features have names because numbered ones collide. Zeros and missing cells are left out."""
    try:
        values = np.array([np.nan if cell in MISSING else float(cell) for cell in cells])
    except ValueError:
        codes = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        return [f" {name}={codes[cell]}" for cell in cells]
    if standardise:
        values = (values - np.nanmean(values)) / (np.nanstd(values) or 1)
    return [f" {name}:{value:g}" if value else "" for value in np.nan_to_num(values).tolist()]


def namespace(letter: str, population: Population) -> list[str]:
    """Each row as a namespace. Numbers are standardised, since VW multiplies them in pairs."""
    numbers = {name: standardised(values) for name, values in population.numbers.items()}
    features = [f"{name}=%d" for name in population.categories] + [f"{n}:%.3f" for n in numbers]
    return Population(population.categories, numbers).format(f"|{letter} " + " ".join(features))


def _ad_lines(ads: Ads) -> Iterator[str]:
    """--cbify_ldf takes no shared line, so the user stands on each candidate's.

    A click costs -1 and silence 0, which VW learns far better from than 0 and 1.
    """
    pool = [f"{ad} id={number}" for number, ad in enumerate(namespace("A", ads.pool))]
    costs = (-ads.clicked.astype(np.int64)).tolist()
    offers = ads.scenario.candidates.tolist()
    for user, offer, cost in zip(namespace("U", ads.users), offers, costs, strict=True):
        yield (
            "".join([f"{i + 1}:{cost[i]} {user} {pool[ad]}\n" for i, ad in enumerate(offer)]) + "\n"
        )


def play_table(table: Table, scratch: Path, *, tuned: bool) -> list[str]:
    """The classes chosen."""
    data = write_lines(table_lines(table, standardise=tuned), scratch / "table.vw")
    arguments = table_arguments(table) + (TUNED_FOR_TABLES if tuned else [])
    classes = table.classes
    return [classes[position] for position in _choices(data, arguments)]


def play_ads(ads: Ads, scratch: Path) -> tuple[list[str], list[str]]:
    """The ads chosen by the default setting and by the tuned one."""
    data = write_lines(_ad_lines(ads), scratch / "ads.vw")
    offers = ads.scenario.candidates

    def play(setting: list[str]) -> list[str]:
        choices = _choices(data, ["--cbify_ldf", "--cb_explore_adf", "-q", "UA", *setting])
        return [f"a{ad}" for ad in offers[np.arange(len(offers)), choices].tolist()]

    return play([]), play(TUNED_FOR_ADS)


def _choices(data: Path, arguments: list[str]) -> list[int]:
    """The position of each chosen action, from 0. VW writes 0 for a candidate passed over."""
    with data.open("rb") as file:
        digest = hashlib.file_digest(file, "sha1").hexdigest()
    key = " ".join([version("vowpalwabbit"), digest, *arguments])
    kept = CACHE / hashlib.sha256(key.encode()).hexdigest()
    if not kept.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(".partial")
        run(*COMMAND, *arguments, "-d", data, "-p", partial, timeout=None)
        partial.rename(kept)
    return [int(word) - 1 for word in kept.read_text().split() if word != "0"]
