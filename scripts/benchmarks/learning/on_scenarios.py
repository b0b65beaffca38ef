"""Regret on generated scenarios: the expected reward forgone, by the generator's own truth."""

from collections.abc import Callable
from functools import partial

import numpy as np

from .. import ads, plots, report, scenarios, vw
from ..job import Job
from ..plots import Curves
from ..report import Figure
from ..scenarios import SITES, Ints, Scenario
from .replay import play

OURS = "fedbandit"
DRIFT_EVENTS = 400_000
SITE_SCENARIOS = {
    "supplied experts": (scenarios.supplied_experts, 160_000),
    "learned experts": (scenarios.contextual, 80_000),
}


def advertising(job: Job) -> str:
    late, default, tuned = "fedbandit, late clicks", "VW default", "VW tuned SquareCB"

    def regrets(seed: int) -> Curves:
        generated = ads.generate(seed)
        path = generated.scenario.write(job.scratch / "ads.jsonl")
        chosen = {OURS: play(path, seed), late: play(path, seed, "--delay", 50, "--window", 20_000)}
        chosen[default], chosen[tuned] = vw.play_ads(generated, job.scratch)
        return {name: generated.scenario.regret(actions) for name, actions in chosen.items()}

    curves = _mean_over_seeds(job, regrets)
    rows = [
        _figure("Regret", curves, default, at_most=0.5),
        _figure("Regret", curves, tuned, at_most=0.7),
        Figure(
            "Regret with late clicks",
            curves[late].sum(),
            ("prompt clicks", curves[OURS].sum()),
            at_most=1.25,
        ),
    ]
    return _publish(job, "ads", rows, {"advertising": curves})


def sites(job: Job) -> str:
    rows, panels = [], {}
    for kind, (make, events) in SITE_SCENARIOS.items():
        for unlike, other, target in ((2, "each site alone", 1.2), (0, "pooled on one node", 1.5)):
            title = (
                f"{kind}, {unlike} of {SITES} sites unlike"
                if unlike
                else f"{kind}, all sites alike"
            )
            worlds = scenarios.at_unlike_site(events, unlike)
            panels[title] = _mean_over_seeds(job, partial(_site_regrets, job, make, worlds))
            rows.append(_figure(f"Regret: {title}", panels[title], other, at_most=target))
    return _publish(job, "sites", rows, panels)


def drift(job: Job) -> str:
    leader, plain, config = "never forgetting", 'algorithm = "exp4"', job.scratch / "exp4.toml"
    config.write_text(f"[models.default]\n{plain}\n")

    def regrets(seed: int) -> Curves:
        scenario, advice = scenarios.with_advice(seed, scenarios.second_half(DRIFT_EVENTS))
        path = scenario.write(job.scratch / "drift.jsonl")
        chosen = {
            OURS: play(path, seed),
            plain: play(path, seed, "--config", config),
            leader: _follow_the_leader(scenario, advice),
        }
        return {name: scenario.regret(actions) for name, actions in chosen.items()}

    curves = _mean_over_seeds(job, regrets)
    rows = [_figure("Regret", curves, leader, at_most=0.1), _figure("Regret", curves, plain)]
    return _publish(job, "drift", rows, {"the best expert changes halfway": curves})


def _follow_the_leader(scenario: Scenario, advice: Ints) -> list[str]:
    """Follows the expert with the best record so far, and is told every record exactly."""
    earned = np.take_along_axis(scenario.expected, advice, axis=1)
    leaders = (earned.cumsum(axis=0) - earned).argmax(axis=1)
    return [f"a{action}" for action in advice[np.arange(len(advice)), leaders].tolist()]


def _site_regrets(
    job: Job, make: Callable[[int, Ints], Scenario], worlds: Ints, seed: int
) -> Curves:
    scenario = make(seed, worlds)
    alone = np.empty(len(worlds))
    for number in range(SITES):
        site = scenario.site(number)
        alone[number::SITES] = site.regret(play(site.write(job.scratch / "site.jsonl"), seed))
    path = scenario.write(job.scratch / "sites.jsonl")
    return {
        OURS: scenario.regret(play(path, seed, "--nodes", SITES)),
        "each site alone": alone,
        "pooled on one node": scenario.regret(play(path, seed)),
    }


def _mean_over_seeds(job: Job, regrets: Callable[[int], Curves]) -> Curves:
    runs = [regrets(seed) for seed in job.seeds]
    return {name: np.mean([run[name] for run in runs], axis=0) for name in runs[0]}


def _figure(what: str, curves: Curves, other: str, at_most: float | None = None) -> Figure:
    return Figure(what, curves[OURS].sum(), (other, curves[other].sum()), at_most=at_most)


def _publish(job: Job, name: str, rows: list[Figure], panels: dict[str, Curves]) -> str:
    plot = plots.draw(job.plots / f"{name}.svg", "regret", panels, cumulative=True)
    return f"{report.figures(rows)}\n\n{plot}"
