"""The ExplainSumm thesis's recipe, as a peer for the accuracy benchmark.

XGBoost on each metric's spread and level, tuned by Optuna with early stopping on a split by source.
Reads {features, labels, requests, folds: one list per seed} on stdin, and writes each seed's
out-of-fold margins on stdout.
"""
import json
import sys

import numpy as np
import optuna
import xgboost as xgb

TRIALS = 10


def fit(features, labels, requests, seed):
    sources = np.random.default_rng(seed).permutation(np.unique(requests))
    held = np.isin(requests, sources[: len(sources) // 5])
    train = xgb.DMatrix(features[~held], labels[~held], nthread=1)
    valid = xgb.DMatrix(features[held], labels[held], nthread=1)
    boosters = []

    def objective(trial):
        parameters = {
            "objective": "binary:logistic",
            "nthread": 1,
            "max_bin": 64,
            "lambda": trial.suggest_float("lambda", 1e-3, 100, log=True),
            "alpha": trial.suggest_float("alpha", 1e-3, 10, log=True),
            "gamma": trial.suggest_float("gamma", 1e-3, 10, log=True),
            "subsample": trial.suggest_float("subsample", 0.5, 1),
            "colsample_bytree": trial.suggest_float("colsample_bytree", 0.3, 1),
            "max_depth": trial.suggest_int("max_depth", 3, 8),
            "min_child_weight": trial.suggest_float("min_child_weight", 1, 50, log=True),
            "eta": trial.suggest_float("eta", 0.03, 0.3, log=True),
        }
        booster = xgb.train(
            parameters, train, 500, evals=[(valid, "valid")], early_stopping_rounds=15, verbose_eval=False
        )
        boosters.append(booster[: booster.best_iteration + 1])
        return booster.best_score

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=5))
    study.optimize(objective, n_trials=TRIALS)
    return boosters[study.best_trial.number]


def main():
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    job = json.load(sys.stdin)
    features = np.array(job["features"], dtype=float)
    labels, requests = np.array(job["labels"]), np.array(job["requests"])
    results = []
    for seed, folds in enumerate(np.array(job["folds"])):
        margins = np.zeros(len(labels))
        for fold in np.unique(folds):
            test = folds == fold
            booster = fit(features[~test], labels[~test], requests[~test], seed)
            margins[test] = booster.predict(xgb.DMatrix(features[test], nthread=1), output_margin=True)
        results.append(margins.tolist())
    json.dump(results, sys.stdout)


main()
