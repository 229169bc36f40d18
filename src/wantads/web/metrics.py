"""Prometheus metrics, summed over the workers."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from wantads.serving.metrics_files import METRICS_FOLDER

REQUESTS = Counter("wantads_requests", "HTTP requests.", ["route", "status"])
SECONDS = Histogram(
    "wantads_request_seconds",
    "Time to answer.",
    ["route"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5),
)
SLOTS = Counter("wantads_slots", "Slots that ads were asked for.")
FILLED = Counter("wantads_slots_filled", "Slots that got an ad.")
EVENTS = Counter("wantads_events", "Followed links.", ["kind", "outcome"])


def metrics_text() -> bytes:
    """Return all the metrics in Prometheus's text format."""
    if METRICS_FOLDER not in os.environ:
        return generate_latest(REGISTRY)
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return generate_latest(registry)
