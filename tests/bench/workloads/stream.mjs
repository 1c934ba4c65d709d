// Text on its way from the model to the client: how much gets through, and how late.
import { requestsOf, settle } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { median, percentile, range } from '../lib/numbers.mjs';
import { poll } from '../lib/time.mjs';
import { DELTA_PATTERN, deltaToken, marker } from '../mock/markers.mjs';

export const jobs = { stream: ({ deltas, perSecond }) => ({ deltas, perSecond }) };

/** When the client had each delta whole. A subject may split and join them as it likes. */
function arrivalTimes(chunks) {
  const times = [];
  let pending = '';
  for (const { at, text } of chunks) {
    pending = (pending + text).replace(DELTA_PATTERN, () => {
      times.push(at);
      return '';
    });
  }
  if (pending) times.push(chunks.at(-1).at); // The last delta's space was trimmed.
  return times;
}

async function streamReply(run, deltas, perSecond) {
  const { driver } = run;
  await settle(run);
  await driver.prompt(marker('stream', { deltas, perSecond }));
  const expected = range(deltas).map(deltaToken).join('').trim();
  const intact = await poll(() => driver.text.trim() === expected, 10_000);
  check(intact, `${driver.text.length} of ${expected.length} characters arrived`);
  const [{ sentAt }] = await requestsOf(run, 'stream');
  return { sentAt, receivedAt: arrivalTimes(driver.chunks) };
}

const burst = (deltas) => async (run) => {
  const { sentAt, receivedAt } = await streamReply(run, deltas, 0);
  const rate = (endedAt) => (deltas * 1000) / (endedAt - sentAt[0]);
  return {
    deltasPerSecond: rate(receivedAt.at(-1)),
    clientEvents: run.driver.chunks.length,
    mockDeltasPerSecond: rate(sentAt.at(-1)),
  };
};

async function paced(run) {
  const { sentAt, receivedAt } = await streamReply(run, 600, 200);
  const added = receivedAt.map((at, index) => at - sentAt[index]);
  return { p50Ms: median(added), p99Ms: percentile(added, 0.99) };
}

const appliesTo = ({ Driver }) => Driver.interactive;

export const cases = [
  { name: 'stream-burst', measure: burst(20_000), warmUp: burst(100), appliesTo },
  { name: 'stream-paced', measure: paced, warmUp: burst(100), appliesTo },
];
