import { findFindings } from '../../../lib/evaluation/index.ts';
import { segmentVotes } from '../../../lib/evaluation/segments.ts';
import { parseConfig } from '../../../schemas/config/parse.ts';
import { evidenceOf, METRICS } from '../../support/evidence.ts';

/** The findings of one refit, checked to survive JSON, where a NaN would turn into null. */
export function find(given, settings = {}, predictions = {}) {
  const config = parseConfig(settings);
  const evidence = evidenceOf(given);
  const { segments } = segmentVotes(evidence, config, null);
  const findings = findFindings({
    config,
    metrics: METRICS,
    evidence,
    segments,
    outOfFold: new Map(),
    ...predictions,
  });
  JSON.stringify(findings, (key, value) => {
    if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`${key} is ${value}`);
    return value;
  });
  return findings;
}
