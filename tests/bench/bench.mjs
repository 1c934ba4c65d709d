// Measures subagentd, and its peers, against a scripted model. scripts/bench starts it; see README.md.
import { mkdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { isIsolated, rerunIsolated } from './harness/isolate.mjs';
import { runCase } from './harness/run-case.mjs';
import { now } from './lib/time.mjs';
import { startMock } from './mock/handle.mjs';
import { readOptions, USAGE } from './options.mjs';
import { formatFigures } from './report/figures.mjs';
import { headline } from './report/headline.mjs';
import { markdown } from './report/markdown.mjs';

const secondsSince = (startedAt) => Math.round((now() - startedAt) / 1000);

const applies = (benchCase, subject) =>
  (benchCase.appliesTo?.(subject) ?? true) && !subject.skips?.includes(benchCase.name);

async function measureSubject(subject, mock, options) {
  const cases = {};
  for (const benchCase of options.cases.filter((candidate) => applies(candidate, subject))) {
    const startedAt = now();
    const result = await runCase(benchCase, { subject, mock, options });
    const outcome = result.error ? `FAILED: ${result.error}` : formatFigures(result.figures);
    console.error(`[${secondsSince(startedAt)} s] ${subject.name}, ${benchCase.name}: ${outcome}`);
    cases[benchCase.name] = result;
  }
  return { kind: subject.kind, version: subject.version, cases };
}

const failuresOf = (subjects) =>
  Object.entries(subjects).flatMap(([name, { cases }]) =>
    Object.entries(cases).flatMap(([caseName, { error }]) => (error ? `${name}, ${caseName}: ${error}` : [])),
  );

async function measureAll(options) {
  const startedAt = now();
  const mock = await startMock();
  const subjects = {};
  for (const subject of options.subjects) subjects[subject.name] = await measureSubject(subject, mock, options);
  mock.stop();
  return {
    machine: { cpu: cpus()[0].model, cores: availableParallelism() },
    seconds: secondsSince(startedAt),
    subjects,
    failures: failuresOf(subjects),
    headline: headline(subjects),
  };
}

async function main() {
  const options = readOptions();
  if (options.help) {
    console.log(USAGE);
    return 0;
  }
  if (!isIsolated()) {
    for (const subject of options.subjects) subject.prepare?.();
    if (options.dumpDir) mkdirSync(options.dumpDir, { recursive: true });
    return rerunIsolated();
  }
  const report = await measureAll(options);
  const output = options.json ? JSON.stringify(report, null, 1) : markdown(report);
  await new Promise((resolve) => process.stdout.write(`${output}\n`, resolve));
  return report.failures.length > 0 ? 1 : 0;
}

try {
  process.exit(await main()); // A run that timed out may have left timers behind.
} catch (error) {
  console.error(`bench: ${error.message} (see --help)`);
  process.exit(2);
}
