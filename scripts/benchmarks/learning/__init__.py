"""Compares how well fedbandit and Vowpal Wabbit learn, scoring both from their decisions."""

from . import on_scenarios, on_tables, state

SECTIONS = {
    "tables": on_tables.given,
    "generated": on_tables.generated,
    "ads": on_scenarios.advertising,
    "sites": on_scenarios.sites,
    "drift": on_scenarios.drift,
    "relabelled": on_tables.relabelled,
    "state": state.size,
}
