export const modelErrors = {
  'xgboost-missing':
    'Install the OpenMP runtime (Debian: libgomp1; macOS: brew install libomp). Where npm could not install xgboost_node, install libxgboost 1.7 or later (Debian: libxgboost0), or set PLUMBLINE_XGBOOST_LIB to its path.',
  'xgboost-failed': 'XGBoost refused a call. If you set PLUMBLINE_XGBOOST_LIB, try the bundled library.',
  'bad-model': 'Give --model an unedited model.json, as `plumbline run` writes it.',
} as const;
