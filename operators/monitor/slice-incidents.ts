import { indicatorOf } from '../../lib/detectors/design.ts';
import type { StreamPosition } from '../../lib/detectors/stream-position.ts';
import { COUNT, estimateOf, meanOf, SQUARES, type Tally } from '../../lib/detectors/tally.ts';
import { Z_95 } from '../../lib/statistics/interval.ts';
import type { Disagreement, Drop, Estimate, Severity, Slice } from '../../schemas/summary/alerts.ts';
import { type Diagnosis, mixesAround } from './diagnosis.ts';
import { type DropDetail, type DropIncident, hasSameCause, kindOf, setDetails } from './drop-details.ts';
import { type Figure, isAgreement, shown } from './figures.ts';
import type { IncidentLog } from './incident-log.ts';
import { RATER, SYSTEM, TIER } from './strata.ts';

const MOST_EXAMPLES = 10;

export interface SliceDependencies {
  log: IncidentLog;
  now: Readonly<StreamPosition>;
  /** Writes the incident's message and severity. */
  describe(entry: DropIncident): void;
  /** Closes the incident, if nothing else holds it open. */
  closeIfRecovered(entry: DropIncident): void;
  onChange(entry: DropIncident): void;
}

function shownEstimate({ measure, isShare }: Figure, tally: Tally): Estimate {
  const [value, requests] = [meanOf(tally), tally[COUNT]];
  const reach = Z_95 * Math.sqrt(Math.max(0, tally[SQUARES] / requests - value ** 2) / requests);
  const { low, high } = isShare ? estimateOf(tally) : { low: value - reach, high: value + reach };
  return { value: shown(measure, value), low: shown(measure, low), high: shown(measure, high), requests };
}

/** The latest of the rows that are furthest in the direction of the change. */
function examplesOf({ metric }: Figure, { design, slice, from, test }: Diagnosis): Disagreement[] {
  const inside = indicatorOf(design, slice, from);
  const rows = [...inside.keys()].filter((row) => inside[row] && design.idsOf(row).length > 0);
  rows.sort((x, y) => Math.sign(test.effect) * (design.y[y] - design.y[x]) || y - x);
  return rows.slice(0, MOST_EXAMPLES).map((row) => ({ metric, ids: design.idsOf(row) }));
}

function severityOf({ pages }: Figure, { verdict, slice }: Diagnosis): Severity {
  return pages && !(RATER in slice) && verdict === 'confirmed' ? 'page' : 'warn';
}

/** Names the system too, where it wrote nearly all the texts in question. */
function withSystem({ design, slice, from }: Diagnosis): Slice {
  const { levels, is } = mixesAround(design, SYSTEM, slice, from);
  const system = levels[is.findIndex((share) => share > 0.9)];
  return system ? { ...slice, [SYSTEM]: system } : slice;
}

/** Turns the changes that the slice monitors find into incidents: one for each cause. */
export class SliceIncidents {
  readonly #dependencies: SliceDependencies;

  constructor(dependencies: SliceDependencies) {
    this.#dependencies = dependencies;
  }

  /** Returns the incident's id. `predecessor` is the system that a new one was compared with. */
  raise(figure: Figure, diagnosis: Diagnosis, predecessor: string | null): string {
    const { log, now, describe, onChange } = this.#dependencies;
    const { metric, signal, measure } = figure;
    const { test, design, from, verdict, dimension } = diagnosis;
    const { [TIER]: segment = 'all', ...slice } =
      signal === 'texts' ? withSystem(diagnosis) : diagnosis.slice;
    const [before, after] = [shownEstimate(figure, test.before), shownEstimate(figure, test.after)];
    const drop: Drop = {
      metric,
      segment,
      signal,
      measure,
      slice,
      before,
      after,
      cause: null,
      expectedFromMix: null,
    };
    const detail: DropDetail = {
      drop,
      rank: figure.rank,
      evidence: test.evidence,
      start: design.positionOf(from),
      severity: severityOf(figure, diagnosis),
      followed: true,
      ...(verdict === 'unconfirmed' && { coincides: dimension }),
      ...(predecessor && { predecessor }),
    };
    const known = (log.all as DropIncident[]).findLast((entry) => hasSameCause(entry, detail, now.step));
    const entry = known ?? log.open<DropDetail[]>(kindOf(drop), detail.start, now, []);
    const earlier = entry.details.find(
      (other) =>
        other.drop.metric === metric &&
        other.drop.measure === measure &&
        other.start.step < detail.start.step,
    );
    const isSecond =
      earlier &&
      detail.start.step > entry.fired &&
      Object.entries(slice).every(([name, value]) => (earlier.drop.slice[name] ?? value) === value);
    if (
      isSecond &&
      Math.sign(earlier.drop.after.value - earlier.drop.before.value) === Math.sign(test.effect)
    ) {
      drop.again = true;
      if (!(RATER in slice) && (figure.pages || !isAgreement(measure))) detail.severity = 'page';
      if (JSON.stringify(slice) === JSON.stringify(earlier.drop.slice)) drop.before = earlier.drop.before;
    }
    const wasAgreement = known?.incident.kind === 'agreement';
    setDetails(entry, [...entry.details, detail], detail, () => examplesOf(figure, diagnosis));
    describe(entry);
    if (!wasAgreement) onChange(entry);
    return entry.incident.id;
  }

  /** `present` is the level now, or null once the change has recovered. */
  update(change: { incident: string; from: number }, figure: Figure, present: Tally | null): void {
    const { log, describe, closeIfRecovered } = this.#dependencies;
    const entry = log.get<DropDetail[]>(change.incident);
    if (!entry || entry.incident.closed) return;
    const detail = entry.details.find(
      ({ drop, start, followed }) =>
        followed &&
        start.step === change.from &&
        drop.metric === figure.metric &&
        drop.measure === figure.measure,
    );
    if (detail && present) detail.drop = { ...detail.drop, after: shownEstimate(figure, present) };
    if (!present) closeIfRecovered(entry);
    if (entry.incident.closed) return;
    const left = entry.details.filter((other) => present || other !== detail || !other.drop.again);
    if (left.length > 0) setDetails(entry, left);
    describe(entry);
  }
}
