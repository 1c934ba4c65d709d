import { median } from '../lib/numbers.mjs';

/** From each run's figures to `{figure: {median, min, max, values}}`. */
export function summarize(runs) {
  const summary = {};
  for (const name of new Set(runs.flatMap(Object.keys))) {
    const values = runs.map((run) => run[name]).filter((value) => value !== undefined);
    if (values.length === 0) continue;
    summary[name] = { median: median(values), min: Math.min(...values), max: Math.max(...values), values };
  }
  return summary;
}

export const formatNumber = (value) => String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

export const formatFigure = ({ median: middle, min, max }) =>
  formatNumber(middle) + (min === max ? '' : ` (${formatNumber(min)}-${formatNumber(max)})`);

export const formatFigures = (figures) =>
  Object.entries(figures).map(([name, figure]) => `${name} ${formatFigure(figure)}`).join(', ');
