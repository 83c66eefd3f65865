"""Summary-level Spearman of rouge-score on SummEval, under each way of using the references.

It shows which settings give the published figures. Takes the path of summeval.jsonl; prints JSON.
"""

import json
import sys
import warnings
from collections import defaultdict
from functools import cache
from types import SimpleNamespace

import numpy as np
from rouge_score import rouge_scorer, tokenizers
from scipy.stats import ConstantInputWarning, spearmanr

KINDS = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL", "rouge_lsum": "rougeLsum"}

warnings.simplefilter("ignore", ConstantInputWarning)
with open(sys.argv[1], encoding="utf-8") as lines:
    records = [json.loads(line) for line in lines]
requests = defaultdict(list)
for place, record in enumerate(records):
    requests[record["request"]].append(place)


def by_sentence(text):
    return text.replace(" . ", " .\n")


def summary_level(values):
    def of_aspect(aspect):
        ratings = np.array([record["ratings"][aspect] for record in records])
        return np.nanmean([spearmanr(values[own], ratings[own])[0] for own in requests.values()])

    return round(float(np.mean([of_aspect(aspect) for aspect in records[0]["ratings"]])), 3)


table = {}
for stem in (False, True):
    tokenizer = SimpleNamespace(tokenize=cache(tokenizers.DefaultTokenizer(stem).tokenize))
    scorer = rouge_scorer.RougeScorer(list(KINDS.values()), tokenizer=tokenizer)

    def f1s(reference, text):
        scores = scorer.score(by_sentence(reference), by_sentence(text))
        return [scores[kind].fmeasure for kind in KINDS.values()]

    f1 = np.array([[f1s(reference, r["text"]) for reference in r["references"]] for r in records])
    for name, values in (("best reference", f1.max(1)), ("mean over references", f1.mean(1))):
        row = {kind: summary_level(values[:, column]) for column, kind in enumerate(KINDS)}
        table[f"{name}, {'stemmed' if stem else 'unstemmed'}"] = row
print(json.dumps(table))
