"""Generated traffic of a chosen size, and the configuration that goes with it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..scenarios import Floats, Ints, compact
from ..tables import Table


@dataclass(frozen=True)
class Shape:
    actions: int
    features: int  # Of the context.
    events: int = 4_000
    action_features: int = 0
    pool: int = 0  # If set, each request draws its actions from this many.
    advisers: int = 0
    as_array: bool = False  # The context is one array, `x`, in place of named numbers.
    bank: int = 0  # If set, the only experts are this many linear ones.
    settings: str = ""  # Further lines for each model's table.
    models: int = 1

    @property
    def model_names(self) -> list[str]:
        return ["default", *(f"model{number}" for number in range(1, self.models))]

    @property
    def fits_csv(self) -> bool:
        return not (self.action_features or self.pool or self.advisers or self.as_array)

    def write_events(self, path: Path) -> Path:
        """JSON Lines, in which the right action has the best score, a linear or bilinear one."""
        context, right = self._draw()
        rng = np.random.default_rng(2)
        size = self.pool or self.actions
        # An offset for each event and a stride keep the actions of a request distinct.
        offsets = rng.integers(self.pool or 1, size=(self.events, 1))
        offers = (offsets + np.arange(self.actions) * (size // self.actions)) % size
        traits = _numbers(rng, min(size, 10_000), self.action_features)
        described = [_named("y", row) for row in traits]
        if self.action_features:
            tastes = context @ rng.normal(size=(self.features, self.action_features))
            right = np.einsum("eaf,ef->ea", traits[offers % len(traits)], tastes).argmax(axis=1)

        def action(number: int) -> str:
            if not self.action_features:
                return f'"a{number}"'
            return f'{{"id":"a{number}","features":{described[number % len(described)]}}}'

        with path.open("w") as file:
            for row, offer, best in zip(context, offers, right, strict=True):
                fields = {
                    "context": compact({"x": row.tolist()}) if self.as_array else _named("x", row),
                    "actions": f"[{','.join(map(action, offer.tolist()))}]",
                    "rewards": f'{{"a{offer[best]}":1}}',
                }
                if self.advisers:
                    advice = enumerate(rng.choice(offer, self.advisers).tolist())
                    fields["advice"] = compact({f"e{i}": f"a{number}" for i, number in advice})
                file.write("{" + ",".join(f'"{k}":{value}' for k, value in fields.items()) + "}\n")
        return path

    def write_csv(self, path: Path) -> Path:
        context, right = self._draw()
        columns = [f"x{number}" for number in range(self.features)]
        rows = [list(map(str, row)) for row in context.tolist()]
        return Table(path.stem, columns, rows, [f"a{number}" for number in right]).write(path)

    def config(self, folder: Path) -> str:
        """TOML text. A bank's weights are saved in `folder`."""
        settings = self.settings
        if self.bank:
            size = (self.bank, self.actions, self.features)
            weights = folder / "bank.npy"
            np.save(weights, np.random.default_rng(3).standard_normal(size, np.float32))
            settings += (
                f"actions = {compact([f'a{number}' for number in range(self.actions)])}\n"
                'experts = [{ kind = "linear", features = "x", '
                f"weights = {compact(str(weights))} }}]"
            )
        return "".join(f"[models.{name}]\n{settings}\n" for name in self.model_names)

    def _draw(self) -> tuple[Floats, Ints]:
        rng = np.random.default_rng(1)
        context = _numbers(rng, self.events, self.features)
        return context, (context @ rng.normal(size=(self.features, self.actions))).argmax(axis=1)


def _numbers(rng: np.random.Generator, rows: int, columns: int) -> Floats:
    return rng.normal(size=(rows, columns)).round(3)


def _named(prefix: str, row: Floats) -> str:
    return compact({f"{prefix}{number}": value for number, value in enumerate(row.tolist())})


FIXED = Shape(actions=10, features=32)
CANDIDATES = Shape(actions=10, features=24, action_features=8, pool=500)
