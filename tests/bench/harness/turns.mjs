// What the workloads do with a subject. `run` is the `{subject, driver, mock, processes, workspace}` of a case.
import { NativeDriver } from '../drivers/native.mjs';
import { check } from '../lib/check.mjs';
import { range } from '../lib/numbers.mjs';
import { ignoreFailure } from '../lib/promises.mjs';
import { now, poll, sleep } from '../lib/time.mjs';
import { doneToken, marker } from '../mock/markers.mjs';

export const SETTLE_MS = 500;

export const isOurs = ({ kind }) => kind === 'ours';

export const isNative = ({ Driver }) => Driver.prototype instanceof NativeDriver;

/** The requests of one job that the mock has had since the run began or settled. */
export const requestsOf = async ({ mock }, job) => (await mock.report()).requests.filter(({ kind }) => kind === job);

/** Runs one turn, which must end with the mock saying that it verified `count` results. Gives when it ended. */
export async function verifiedTurn({ driver }, prompt, count) {
  await driver.prompt(prompt);
  const endedAt = now();
  const arrived = await poll(() => driver.text.includes(doneToken(count)), 1000);
  check(arrived, `expected ${doneToken(count)}, got ${JSON.stringify(driver.text.slice(-200))}`);
  return endedAt;
}

export const trivialTurn = (run) => verifiedTurn(run, marker('hello'), 0);

/** Starts a turn that is not meant to finish. */
export const startTurn = ({ driver }, prompt) => ignoreFailure(driver.prompt(prompt));

/** Opens a session and runs a trivial turn, so that lazy start-up work stays out of the figures. */
export async function settle(run, mockSettings = {}) {
  await run.driver.open();
  await trivialTurn(run);
  await sleep(SETTLE_MS);
  await run.mock.configure(mockSettings);
}

/** Gives `{wallMs, cpuMs, peakPssMiB}` of `work`, which resolves to the time at which it ended. */
export async function costOf({ processes }, work) {
  const cpuBefore = processes.cpuMs();
  const peakPss = processes.watchPeakPss();
  const startedAt = now();
  const wallMs = (await work()) - startedAt;
  const cpuMs = processes.cpuMs() - cpuBefore;
  return { wallMs, cpuMs, peakPssMiB: await peakPss() };
}

/** For each tool call of a sequence: from the mock's answer to the next request's arrival, so none of the mock's time. */
export async function stepTimesMs(run, job, steps) {
  const requests = await requestsOf(run, job);
  check(requests.length === steps + 1, `${requests.length} requests, not ${steps + 1}`);
  return range(steps).map((step) => requests[step + 1].arrivedAt - requests[step].answeredAt);
}
