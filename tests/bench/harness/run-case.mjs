import { appendFileSync } from 'node:fs';
import { loadavg } from 'node:os';
import path from 'node:path';
import { withTimeout } from '../lib/promises.mjs';
import { now } from '../lib/time.mjs';
import { summarize } from '../report/figures.mjs';
import { Processes } from './processes.mjs';
import { Workspace } from './workspace.mjs';

const DEFAULT_RUNS = 3;

function tracer(dumpDir, subject) {
  if (!dumpDir) return () => {};
  const file = path.join(dumpDir, `${subject.name}.log`);
  const startedAt = now();
  return (direction, text) => appendFileSync(file, `${(now() - startedAt).toFixed(0)} ${direction} ${text}\n`);
}

/** Measures a fresh process once, and ends it with all that it started. */
async function runOnce(measure, { subject, workspace, raiseLimits, settings, mock, options: { dumpDir, timeoutMs } }) {
  const launch = subject.launch({ workspace, origin: mock.origin, raiseLimits, settings });
  const env = { ...workspace.env, ...launch.env };
  const driver = new subject.Driver({ ...launch, env, cwd: workspace.project, trace: tracer(dumpDir, subject) });
  const processes = new Processes(mock.pid);
  await mock.configure({ subject: subject.name, project: workspace.project, latencyMs: 0, throttle: null, dumpDir });
  try {
    return await withTimeout(measure({ subject, driver, mock, processes, workspace }), timeoutMs);
  } finally {
    await processes.end();
  }
}

/** A warm-up and the measured runs share one home. The first failure ends the case. */
export async function runCase(benchCase, { subject, mock, options }) {
  const { measure, warmUp = measure, runs = DEFAULT_RUNS, raiseLimits = true, settings, files } = benchCase;
  const workspace = new Workspace(files?.());
  const setting = { subject, workspace, raiseLimits, settings, mock, options };
  const results = [];
  try {
    const firstLaunch = await runOnce(warmUp, setting);
    while (results.length < (options.runs ?? runs)) results.push(await runOnce(measure, setting));
    return { figures: summarize(results), warmUp: firstLaunch, loadAverage: loadavg()[0] };
  } catch (error) {
    return { figures: summarize(results), error: error.message };
  } finally {
    workspace.remove();
  }
}
