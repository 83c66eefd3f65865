"""Runs river's ADWIN and a per-window z-test over streams of agreements.

Reads JSON {baseline, streams} from stdin. A stream is a list of metrics, each a string with one
character per vote: 0 (disagrees), 1 (agrees), t (the metric ties) or - (it has no value). Writes,
for each detector and stream, the votes at which any of its metrics raised an alarm.
"""

import json
import math
import sys

from river.drift import ADWIN

VALUES = {"0": 0.0, "1": 1.0, "t": 0.5}
WINDOW = 500
Z_ONE_PERCENT = 2.576


def adwin(votes, _baseline):
    detector = ADWIN()
    for at, value in votes:
        detector.update(value)
        if detector.drift_detected:
            yield at


def z_test(votes, baseline):
    """Each window of 500 votes against the baseline, two-sided at 1%."""
    known = [value for at, value in votes if at <= baseline]
    later = votes[len(known) :]
    if not known:
        return
    before = sum(known) / len(known)
    for end in range(WINDOW, len(later) + 1, WINDOW):
        after = sum(value for _, value in later[end - WINDOW : end]) / WINDOW
        pooled = (before * len(known) + after * WINDOW) / (len(known) + WINDOW)
        error = math.sqrt(pooled * (1 - pooled) * (1 / len(known) + 1 / WINDOW))
        if abs(after - before) > Z_ONE_PERCENT * error:
            yield later[end - 1][0]


job = json.load(sys.stdin)
alarms = {"adwin": [], "zTest": []}
for stream in job["streams"]:
    found = {name: [] for name in alarms}
    for marks in stream:
        votes = [(at, VALUES[mark]) for at, mark in enumerate(marks, 1) if mark != "-"]
        found["adwin"].extend(adwin(votes, job["baseline"]))
        found["zTest"].extend(z_test(votes, job["baseline"]))
    for name, votes_at in found.items():
        alarms[name].append(sorted(votes_at))
json.dump(alarms, sys.stdout)
