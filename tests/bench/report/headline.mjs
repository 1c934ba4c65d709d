// The rows on which subagentd is compared with the best of its peers. Less is better on all of them.

const ROWS = [
  { title: 'start to first model request', caseName: 'ready', figure: 'firstRequestMs', unit: 'ms' },
  { title: 'memory when idle (PSS)', caseName: 'idle', figure: 'pssMiB', unit: 'MiB' },
  { title: '64 subagents of 4 requests each: CPU', caseName: 'fanout64', figure: 'cpuMs', unit: 'ms' },
  { title: 'the same: peak memory', caseName: 'fanout64', figure: 'peakPssMiB', unit: 'MiB' },
  { title: 'one step of a tool loop', caseName: 'loop100', figure: 'stepMs', unit: 'ms' },
];

export const HEADLINE_CASES = ROWS.map(({ caseName }) => caseName);

/** The medians on one row of the subjects of one kind. One that failed or skipped the case has none. */
function scores(subjects, wantedKind, { caseName, figure }) {
  return Object.entries(subjects)
    .filter(([, { kind, cases }]) => kind === wantedKind && cases[caseName] && !cases[caseName].error)
    .map(([name, { version, cases }]) => ({ name, version, value: cases[caseName].figures[figure].median }));
}

/** Gives `[{title, unit, bestPeer: {name, version, value}, ours: {name: {value, timesBetter}}}]`. */
export function headline(subjects) {
  return ROWS.flatMap((row) => {
    const [bestPeer] = scores(subjects, 'peer', row).sort((a, b) => a.value - b.value);
    if (!bestPeer) return [];
    const compare = ({ name, value }) => [name, { value, timesBetter: bestPeer.value / value }];
    const ours = Object.fromEntries(scores(subjects, 'ours', row).map(compare));
    return { title: row.title, unit: row.unit, bestPeer, ours };
  });
}
