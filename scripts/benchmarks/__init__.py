"""Measures fedbandit beside its peers. `scripts/bench` is the way in."""
