export const pipelineErrors = {
  usage: 'Run the command with --help to see what it takes.',
  'bad-config': 'Correct the setting that the message names; docs/configuration.md lists them all.',
  'no-usable-record': 'Check the file against docs/records.md; rejected.jsonl gives the cause for each line.',
  'id-conflict': 'Give each record its own id. Send later scores or votes as feedback, with `about`.',
  'too-many-scores': 'Use fewer distinct score names, or raise limits.scores.',
  'reserved-score': 'Rename the score: a built-in metric already has that name.',
  'feedback-mismatch':
    'A choice or verdict is about a comparison or two outputs; a thumb is about one output; `a` and `b` need two sides.',
  'unknown-record': 'Check the id. A record is forgotten once its retention has passed.',
  'unknown-model': 'Use a model id that GET /v1/summary lists under `models`.',
  'unknown-incident': 'Use an incident id that GET /v1/summary lists under `alerts`.',
  'newer-format': 'This data was written by a later release of Plumbline. Upgrade to read it.',
  'store-in-use': 'Only one process may use a data folder. Stop the other, or choose another --data.',
  'store-write':
    'Free some disk space or mend the permissions, then start again. Nothing acknowledged is lost.',
} as const;
