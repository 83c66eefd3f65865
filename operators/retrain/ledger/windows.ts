import type { Vote } from '../../../schemas/evidence.ts';
import type { Books } from './books.ts';
import type { Entry } from './ledger.ts';

/**
 * Copies a batch's votes and opinions into the windows. A vote that has just joined first gets the
 * prediction that it will keep, so the scorer is always judged on what it said before it could learn.
 */
export async function enterWindows(
  { store, counts }: Books,
  entries: readonly Entry[],
  predict: (votes: Vote[]) => Promise<number[]>,
): Promise<void> {
  const joins = entries.filter((entry) => 'vote' in entry);
  const unpredicted = joins.flatMap(({ vote, previous }) =>
    !previous && Number.isNaN(vote.prediction) ? vote : [],
  );
  const predictions = new Map((await predict(unpredicted)).map((value, i) => [unpredicted[i].id, value]));
  for (const [id, prediction] of predictions) {
    const ballot = store.ballots.get(id);
    if (ballot) store.ballots.put(id, { ...ballot, prediction });
  }
  for (const entry of entries) {
    if ('vote' in entry) {
      const { vote, previous } = entry;
      vote.prediction = predictions.get(vote.id) ?? vote.prediction;
      if (previous) previous.prediction = vote.prediction;
      // Ratings that became equal later in the batch have withdrawn their vote.
      if (!vote.fromRatings || store.ballots.has(vote.id)) store.votes.put(vote.id, vote);
    } else if ('opinion' in entry) store.opinions.put(entry.opinion.id, entry.opinion);
    else continue;
    counts.changes += 1;
  }
}
