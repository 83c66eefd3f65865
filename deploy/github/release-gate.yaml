# Copy this to .github/workflows/ in a project that has Plumbline among its npm dependencies.
name: Release gate
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci

      # Your own script. It answers the requests of eval/production.jsonl as the system `candidate`, and scores
      # each output as `judge`.
      - run: npm run --silent answer-requests > candidate.jsonl

      # Exit codes 3 (worse) and 4 (undecided) both fail the job. Add files of earlier votes, with their records,
      # to learn whether people agree with the judge.
      - name: Compare
        run: >
          npx --no plumbline compare eval/production.jsonl candidate.jsonl --profile fast
          --anchor production --candidate candidate --decide-by judge --margin 0.05 --markdown > verdict.md

      - name: Show the verdict
        if: ${{ !cancelled() && hashFiles('verdict.md') != '' }}
        run: cat verdict.md >> "$GITHUB_STEP_SUMMARY"

      # A fork's token cannot write comments.
      - name: Comment on the pull request
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ -s verdict.md ]; then
            gh pr comment "$NUMBER" --body-file verdict.md --edit-last --create-if-none
          fi
