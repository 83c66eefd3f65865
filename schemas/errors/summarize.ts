export const summarizeErrors = {
  'no-source': 'Give the record a `source` with words in it, or name its field with input.fields.',
  'nothing-summarized': 'The lines before this one give the cause for each record. Each needs a `source`.',
  'not-trained':
    'Train it with `plumbline summarize FILE --method NAME --train OUT.json`, and pass that file as --trained (summarize.trained).',
  'nothing-to-learn': 'Training needs records with a `source`, and `references` that share words with it.',
  'seq2seq-unavailable':
    'Set summarize.model to a hub name or a folder in the layout that docs/baselines.md gives, or set summarize.endpoint.',
  'unreadable-source': 'Choose a model that knows the language (summarize.model), or an extractive method.',
  'endpoint-failed':
    'Check summarize.endpoint, summarize.model and summarize.apiKey, and that the server is up.',
} as const;
