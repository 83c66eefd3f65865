import type { Summary } from '../summary/index.ts';
import type { SliceFigures } from '../summary/slices.ts';
import { type Labels, labelled, type Series, seriesOver } from './series.ts';

export const MOST_SLICE_SERIES = 5000;

function seriesIn({ defects, thumbs, scores, agreement }: SliceFigures): number {
  const figures = [thumbs, ...[defects, scores, agreement].flatMap(Object.values)];
  return 1 + figures.filter(({ value }) => value !== null).length;
}

/** The busiest slice of each dimension, then the second busiest of each, and so on while they fit. */
function published({ slices }: Summary): [Labels, SliceFigures][] {
  let rank = 0;
  const ranked = slices.map((slice, i) => {
    rank = slices[i - 1]?.dimension === slice.dimension ? rank + 1 : 0;
    return { slice, rank };
  });
  const fitting: [Labels, SliceFigures][] = [];
  let room = MOST_SLICE_SERIES;
  for (const { slice } of ranked.sort((x, y) => x.rank - y.rank)) {
    room -= seriesIn(slice);
    if (room < 0) break;
    fitting.push([{ dimension: slice.dimension, value: slice.value }, slice]);
  }
  return fitting;
}

const perSlice = seriesOver(['dimension', 'value'], published);

function perMetric(
  name: Series<Summary>['name'],
  help: string,
  figures: 'defects' | 'scores' | 'agreement',
): Series<Summary> {
  const series = seriesOver(['dimension', 'value', 'metric'], (summary: Summary) =>
    published(summary).flatMap(([labels, slice]) => labelled('metric', slice[figures], labels)),
  );
  return series(name, help, ({ value }) => value);
}

/** Which part of the traffic is doing worse? */
export const SLICES: Series<Summary>[] = [
  perSlice(
    'plumbline_slice_texts_total',
    'Texts of a system, a language or a value of a tag.',
    (s) => s.texts,
  ),
  perMetric('plumbline_slice_defect_ratio', "The share of a slice's recent texts with a defect.", 'defects'),
  perSlice(
    'plumbline_slice_thumbs_up_ratio',
    "The share of a slice's recent thumbs that are up.",
    (s) => s.thumbs.value,
  ),
  perMetric('plumbline_slice_score_mean', "A score's mean over a slice's recent texts.", 'scores'),
  perMetric(
    'plumbline_slice_agreement_ratio',
    "A judge's agreement with a slice's recent votes.",
    'agreement',
  ),
];
