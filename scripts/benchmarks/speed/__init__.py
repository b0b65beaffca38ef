"""Times fedbandit beside Vowpal Wabbit, NumPy and an empty HTTP server."""

from .. import linear
from . import cluster, files, serving, wide

SECTIONS = {
    "replay": files.against_vw,
    "stream": serving.stream,
    "latency": serving.latency,
    "http": serving.http,
    "linear": linear.section,
    "threads": serving.threads,
    "pool": files.pool,
    "coordinator": cluster.coordinator,
    "idle": cluster.idle,
    "wide": wide.survey,
    "personalizer": serving.personalizer,
}
