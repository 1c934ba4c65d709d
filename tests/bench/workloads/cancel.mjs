// How soon a cancel reaches the subagents' model connections, and a running command.
import { requestsOf, settle, SETTLE_MS, startTurn } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { now, poll, sleep } from '../lib/time.mjs';
import { marker } from '../mock/markers.mjs';
import { ready } from './ready.mjs';

const TALKERS = 8;
const PATIENCE_MS = 3000;
const SLEEP_COMMAND = 'sleep 97';

export const jobs = {
  talker: () => ({ deltas: 1200, perSecond: 20 }),
  sleep: (_, { results, toolset }) => (results.length > 0 ? { text: 'Slept.' } : { calls: [toolset.bash(SLEEP_COMMAND)] }),
};

/** Starts subagents that each stream for a minute. */
export const startTalkers = (run, agents) => startTurn(run, marker('fanout', { agents, job: 'talker' }));

const openStreams = async (run) => (await requestsOf(run, 'talker')).filter(({ closedAt }) => !closedAt).length;

/** From `cancel` to the last stream closing; undefined if any stays open. */
async function timeToClose(run, cancel) {
  const cancelledAt = now();
  cancel();
  await sleep(100); // Polling the mock earlier would delay what is being timed.
  if (!(await poll(async () => (await openStreams(run)) === 0, PATIENCE_MS))) return undefined;
  return Math.max(...(await requestsOf(run, 'talker')).map(({ closedAt }) => closedAt)) - cancelledAt;
}

async function cancelStreams(run) {
  const { driver } = run;
  await settle(run);
  startTalkers(run, TALKERS);
  const allStreaming = await poll(async () => (await openStreams(run)) === TALKERS, 30_000);
  check(allStreaming, `${await openStreams(run)} of ${TALKERS} subagents were streaming`);
  await sleep(SETTLE_MS);
  const closeMs = await timeToClose(run, () => driver.cancel());
  const leftOpen = await openStreams(run);
  const closeEachMs = leftOpen > 0 && driver.cancelEach ? await timeToClose(run, () => driver.cancelEach()) : undefined;
  return { closeMs, leftOpen, closeEachMs };
}

async function cancelSleep(run) {
  const isSleeping = () => run.processes.isRunning(SLEEP_COMMAND);
  await settle(run);
  startTurn(run, marker('sleep'));
  check(await poll(isSleeping, 20_000), 'the sleep never started');
  await sleep(SETTLE_MS);
  const cancelledAt = now();
  run.driver.cancel();
  const gone = await poll(() => !isSleeping(), PATIENCE_MS, 2);
  return { survived: gone ? 0 : 1, goneMs: gone ? now() - cancelledAt : undefined };
}

export const cases = [
  { name: 'cancel-streams', measure: cancelStreams, warmUp: ready },
  { name: 'cancel-sleep', measure: cancelSleep, warmUp: ready },
];
