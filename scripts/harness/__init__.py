"""Runs fedbandit's programs on loopback, for the demo, the tests and the benchmarks."""

from .api import Api, Reply
from .cluster import Cluster, Server, free_port
from .program import PROGRAM, ROOT, CommandError, fedbandit, run, stream
from .waiting import same_weights, wait_for_agreement, wait_until

__all__ = [
    "PROGRAM",
    "ROOT",
    "Api",
    "Cluster",
    "CommandError",
    "Reply",
    "Server",
    "fedbandit",
    "free_port",
    "run",
    "same_weights",
    "stream",
    "wait_for_agreement",
    "wait_until",
]
