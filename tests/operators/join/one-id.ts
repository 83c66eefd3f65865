// Simulated input in which every line is about the same record. Each entry makes about `count` lines.
const text = (id) => ({
  id,
  request: 'r',
  system: id,
  source: 'Fog delays the ferry.',
  text: `Fog, says ${id}.`,
});
const pair = { id: 'x', source: 'Fog delays the ferry.', a: { text: 'Fog.' }, b: { text: 'Sun.' } };
const lines = (count, make) => Array.from({ length: count }, (_, i) => ({ about: 'x', ...make(i) }));
const thumbs = (count) => lines(count, (i) => ({ thumb: i % 5 ? 'up' : 'down', scores: { judge: i } }));

export const FEEDBACK_ON_ONE_ID = {
  'thumbs and scores': (count) => [text('x'), ...thumbs(count)],
  'thumbs that come first': (count) => [...thumbs(count), text('x')],
  'new score names': (count) => [
    text('x'),
    ...lines(count, (i) => ({ thumb: 'up', scores: { [`s${i}`]: i } })),
  ],
  ratings: (count) => [
    text('x'),
    ...lines(count, (i) => ({ ratings: { fluency: i % 5 }, scores: { judge: i } })),
  ],
  'new aspects': (count) => [text('x'), ...lines(count, (i) => ({ rater: 'u', ratings: { [`a${i}`]: 1 } }))],
  'votes and verdicts': (count) => [
    pair,
    ...lines(count, (i) => ({ choice: 'a', verdicts: { judge: i % 2 ? 'a' : 'b' } })),
  ],
  'new judges': (count) => [pair, ...lines(count, (i) => ({ choice: 'a', verdicts: { [`j${i}`]: 'a' } }))],
  'votes and scores': (count) => [
    pair,
    ...lines(count, (i) => ({ choice: 'a', a: { scores: { judge: i } } })),
  ],
  'votes against many others': (count) => [
    text('x'),
    ...Array.from({ length: count / 2 }, (_, i) => [
      { ...text(`y${i}`), system: 'x' },
      { about: ['x', `y${i}`], choice: 'a', a: { scores: { judge: i }, ratings: { fluency: i % 5 } } },
    ]).flat(),
  ],
};
