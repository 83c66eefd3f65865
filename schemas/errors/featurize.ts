export const featurizeErrors = {
  'encoder-unavailable':
    'Allow one download from huggingface.co (or HF_ENDPOINT), set encoder.model to a folder that holds the model, or use --profile fast. Delete a damaged copy from encoder.cache.',
  'bad-metric': 'Correct the custom metric that the message names; docs/library.md has an example.',
  'bad-argument': 'Correct the argument that the message names; docs/library.md describes each function.',
} as const;
