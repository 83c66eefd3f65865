"""Counts the days on which river's ADWIN and Evidently's DataDriftPreset raise an alarm, with their defaults.

Reads a JSON list of runs from stdin. A run is a list of days, and a day has a list of values for each
column. Writes, for each detector, the days and votes that it judged, and how many days had an alarm.
"""

import json
import sys
from collections import Counter, defaultdict

import pandas as pd
from evidently import DataDefinition, Dataset, Report
from evidently.presets import DataDriftPreset
from river.drift import ADWIN

COLUMNS = ["agreement", "score", "length", "thumb"]
DEFINITION = DataDefinition(numerical_columns=["score", "length"], categorical_columns=["agreement", "thumb"])
REFERENCE_DAYS = 14


def adwin_days(days, column):
    """ADWIN's bound assumes values from 0 to 1, so the column is scaled to that range."""
    values = [(at, value) for at, day in enumerate(days) for value in day[column]]
    low, high = min(value for _, value in values), max(value for _, value in values)
    detector = ADWIN()
    found = set()
    for at, value in values:
        detector.update((value - low) / (high - low))
        if detector.drift_detected:
            found.add(at)
    return found


def adwin(days):
    found = {column: adwin_days(days, column) for column in COLUMNS}
    for at, day in enumerate(days):
        yield "ADWIN, agreement", day, at in found["agreement"]
        yield "ADWIN, any column", day, any(at in found[column] for column in COLUMNS)


def dataset(days):
    """Shorter columns are padded with missing values, which Evidently drops before it tests a column."""
    columns = {name: pd.Series([value for day in days for value in day[name]], dtype=float) for name in COLUMNS}
    return Dataset.from_pandas(pd.DataFrame(columns), data_definition=DEFINITION)


def evidently(days):
    reference = dataset(days[:REFERENCE_DAYS])
    for day in days[REFERENCE_DAYS:]:
        report = Report([DataDriftPreset()], include_tests=True).run(dataset([day]), reference)
        # Each column has a test. The one without a column fails when half of the columns have drifted.
        failed = {
            test["metric_config"]["params"].get("column", "dataset"): test["status"] == "FAIL"
            for test in report.dict()["tests"]
        }
        yield "Evidently, agreement", day, failed["agreement"]
        yield "Evidently, any column", day, any(failed[column] for column in COLUMNS)
        yield "Evidently, half of the columns", day, failed["dataset"]


counts = defaultdict(Counter)
for run in json.load(sys.stdin):
    for name, judged, alarm in [*adwin(run), *evidently(run)]:
        counts[name].update(days=1, votes=len(judged["agreement"]), alarms=int(alarm))
json.dump(counts, sys.stdout)
