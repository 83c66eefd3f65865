import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadFixture } from '../../fixtures/fixture.ts';
import { identitiesOf, SHAPES } from '../../fixtures/shapes.ts';
import { scratch } from '../../support/cli.ts';

const stored = loadFixture(1, 'ids');

it.each(SHAPES)('each record of %s that version 1 stored keeps its id and hash', async (...shape) => {
  const now = await identitiesOf(join(import.meta.dirname, '../../../dist'), scratch(), shape);
  for (const way of ['read', 'sent']) {
    expect(stored[shape[0]][way].length).toBeGreaterThan(0);
    expect(stored[shape[0]][way].filter((identity) => !now[way].includes(identity))).toEqual([]);
  }
});
