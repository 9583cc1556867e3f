"""What the mediator counts for Prometheus."""

from prometheus_client import Counter, Gauge, Histogram

LAG = Histogram(
    "simulect_lag_seconds",
    "How far a transcript is behind its audio, sampled twice a second for each lecture.",
    buckets=(0.25, 0.5, 1, 2, 3, 5, 10, 30, 120),
)
REPLAYS = Counter("simulect_replays", "How often a lecture's unfinished audio had to be heard again.")
LECTURES = Gauge("simulect_lectures", "Lectures that have not ended.")
WAITING = Gauge("simulect_waiting_lectures", "Lectures that wait for a worker.")
VIEWERS = Gauge("simulect_viewers", "Viewers of running lectures, on all displays.")
WORKERS = Gauge("simulect_workers", "Registered workers.", ["kind"])
SLOTS = Gauge("simulect_slots", "The workers' slots.", ["kind"])
BUSY_SLOTS = Gauge("simulect_busy_slots", "The slots that are in use.", ["kind"])
