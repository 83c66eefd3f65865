// The simulated month that docs/feedback.md walks through: its traffic, and the people and judges in it.
import { drawDraft, trueQuality } from '../../../app/demo/drafts.ts';
import { drawStory } from '../../../app/demo/stories.ts';
import { normal, seededRandom } from '../../../lib/statistics/random.ts';
import type { SampledPair, ShownText } from '../../../schemas/sample.ts';
import { times } from '../../support/evidence.ts';

const WEEK = 7 * 86_400_000;
const START = Date.UTC(2025, 2, 3);
const REQUESTS_A_WEEK = 600;
/** The demo's writers that stand in for the two releases. */
const WRITERS = { v1: 'base-v1', v2: 'base-v2' };

export class Month {
  readonly #random = seededRandom(1);
  readonly #merits = new Map<string, number>();

  /** In week 2, v2 answers every request in the shadow of v1. It takes over in week 4, when the judge fails. */
  week(week: number): object[] {
    const random = this.#random;
    const systems = [['v1'], ['v1', 'v2'], ['v1'], ['v2']][week - 1];
    return times(REQUESTS_A_WEEK, (i) => {
      const request = `w${week}-${i}`;
      const time = new Date(START + (week - 1 + i / REQUESTS_A_WEEK) * WEEK).toISOString();
      const { source, ...story } = drawStory(random, week * REQUESTS_A_WEEK + i);
      const isJudged = random() < 0.6;
      const outputs = systems.map((system) => {
        const id = `${request}-${system}`;
        const draft = drawDraft(random, { source, ...story }, WRITERS[system]);
        this.#merits.set(id, trueQuality(draft));
        const judge = week < 4 ? this.#seen(id, 0.08) : 1 - this.#seen(id, 0.15);
        return { id, request, time, source, system, text: draft.text, scores: isJudged ? { judge } : {} };
      });
      const thumb = this.#seen(outputs[0].id, 0.1) > 0.68 ? 'up' : 'down';
      return [...outputs, { about: outputs[0].id, thumb, time }];
    }).flat();
  }

  /** Each line of `sample`, with the choice of a rater who saw the texts in the order given. */
  vote(lines: SampledPair[]): object[] {
    return lines.map((line, i) => {
      const [first, second] = line.show;
      const winner = this.#seen(first.id, 0.08) > this.#seen(second.id, 0.08) ? first : second;
      const time = new Date(START + (2 + i / lines.length) * WEEK).toISOString();
      return { ...line, choice: winner.side, time };
    });
  }

  score(texts: ShownText[], judge: string, noise: number): object[] {
    return texts.map(({ id }) => ({ about: id, scores: { [judge]: this.#seen(id, noise) } }));
  }

  #seen(id: string, noise: number): number {
    return this.#merits.get(id) + noise * normal(this.#random);
  }
}
