import { formatFigure, formatNumber } from './figures.mjs';

const table = (header, rows) =>
  [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const distinctKeys = (objects) => [...new Set(objects.flatMap((object) => Object.keys(object ?? {})))];

function figureCell(result, figure) {
  if (result?.error) return 'failed';
  return result?.figures[figure] ? formatFigure(result.figures[figure]) : '-';
}

function figuresTable(subjects) {
  const casesBySubject = Object.values(subjects).map(({ cases }) => cases);
  const rows = distinctKeys(casesBySubject).flatMap((caseName) => {
    const results = casesBySubject.map((cases) => cases[caseName]);
    const row = (figure) => [`${caseName}: ${figure}`, ...results.map((result) => figureCell(result, figure))];
    return distinctKeys(results.map((result) => result?.figures)).map(row);
  });
  const columns = Object.entries(subjects).map(([name, { version }]) => (version ? `${name} ${version}` : name));
  return table(['median (min-max)', ...columns], rows);
}

function headlineTable(headline) {
  if (headline.length === 0) return '';
  const interfaces = distinctKeys(headline.map(({ ours }) => ours));
  const rows = headline.map(({ title, unit, bestPeer, ours }) => {
    const amount = ({ value }) => `${formatNumber(value)} ${unit}`;
    const ourCell = (score) => (score ? `${amount(score)} (${formatNumber(score.timesBetter)}x)` : '-');
    const bestCell = `${bestPeer.name} ${bestPeer.version}: ${amount(bestPeer)}`;
    return [title, bestCell, ...interfaces.map((name) => ourCell(ours[name]))];
  });
  return table(['work', 'best peer', ...interfaces.map((name) => `${name} (times better)`)], rows);
}

export function markdown({ machine, subjects, failures, headline }) {
  const sections = [
    `${machine.cpu}, ${machine.cores} cores`,
    figuresTable(subjects),
    failures.map((failure) => `- FAILED: ${failure}`).join('\n'),
    headlineTable(headline),
  ];
  return sections.filter(Boolean).join('\n\n');
}
