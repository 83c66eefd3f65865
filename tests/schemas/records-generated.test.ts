import { expect, it } from 'vitest';
import { jsonSchemaOf, recordSchemas } from '../../schemas/records.ts';

it.each(Object.keys(recordSchemas))('schemas/json/ is up to date for %s records', async (kind) => {
  const json = `${JSON.stringify(jsonSchemaOf(kind), null, 2)}\n`;
  await expect(json).toMatchFileSnapshot(`../../schemas/json/${kind}.schema.json`);
});
