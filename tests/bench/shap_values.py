"""Reads {model, rows} on stdin, and writes the `shap` package's values for them on stdout."""
import json
import sys

import numpy as np
import shap
import xgboost as xgb

job = json.load(sys.stdin)
booster = xgb.Booster(model_file=bytearray(job["model"].encode()))
explainer = shap.TreeExplainer(booster)
rows = np.array(job["rows"], dtype=np.float32)
# Given an XGBoost model, shap hands the work back to XGBoost. This makes it run its own TreeSHAP.
explainer.model.model_type = "internal"
values = explainer.shap_values(rows)
json.dump({"version": shap.__version__, "shap": values.round(8).tolist()}, sys.stdout)
