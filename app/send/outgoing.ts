import { canonicalJson, conform } from '../../operators/clean/conform.ts';
import type { OnUnused } from '../../operators/clean/entries.ts';
import { placeOf } from '../../operators/clean/field-names.ts';
import { parseFields } from '../../operators/clean/json.ts';
import { withKey } from '../../operators/clean/notes.ts';
import { type Payload, rejectedPayload } from '../../operators/clean/payload.ts';
import { orRefusal, Refusal } from '../../operators/clean/refusal.ts';
import type { Config } from '../../schemas/config/index.ts';
import type { RawRow } from '../../schemas/rows.ts';

function hasInputSettings({ input: { fields, encoding: _, ...settings } }: Config): boolean {
  return Object.keys(fields).length > 0 || Object.values(settings).some(Boolean);
}

/**
 * A row as one line to send, with an id. If the sender has `input` settings, it applies them itself.
 * Otherwise the record goes as it is, even a bad one: the pipeline's own mapping may be able to read it,
 * and if not, the pipeline counts the rejection.
 */
export function outgoing({ json, fault, positionId }: RawRow, config: Config, unused: OnUnused): Payload {
  if (fault) return { json, fault };
  const mapsLocally = hasInputSettings(config);
  const ignored: Parameters<OnUnused>[] = [];
  const record = orRefusal(() => conform(json, config, (...field) => ignored.push(field), positionId));
  const isValid = !(record instanceof Refusal);
  if (isValid || mapsLocally) for (const field of ignored) unused(...field);
  if (isValid && mapsLocally) return { json: canonicalJson(record), fault: null };
  // In a body, a list would be taken for many records.
  if (!isValid && (mapsLocally || json.startsWith('['))) return rejectedPayload(record);
  const line = json.replace(/[\r\n]/g, ' ');
  if (isValid ? record.record.id !== positionId : !lacksId(json, config)) return { json: line, fault: null };
  return { json: withKey(line, 'id', positionId), fault: null };
}

function lacksId(json: string, config: Config): boolean {
  const fields = orRefusal(() => parseFields(json, config));
  if (fields instanceof Refusal) return false;
  return Object.entries(fields).every(([key, value]) => placeOf(key)?.field !== 'id' || (value ?? '') === '');
}
