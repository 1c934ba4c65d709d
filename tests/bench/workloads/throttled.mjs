// A fan-out against a provider that serves a few requests at a time, and answers 429 to the rest.
import { isOurs, settle } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { now } from '../lib/time.mjs';
import { readersTurn, REQUESTS_PER_READER } from './fanout.mjs';
import { ready } from './ready.mjs';

const AGENTS = 64;
const CAPACITY = 3;
const LATENCY_MS = 100;

const CHILD_REQUESTS = AGENTS * REQUESTS_PER_READER;
const PARENT_REQUESTS = 2; // Nothing can run beside these.
const NEEDED = CHILD_REQUESTS + PARENT_REQUESTS;
const IDEAL_MS = (Math.ceil(CHILD_REQUESTS / CAPACITY) + PARENT_REQUESTS) * LATENCY_MS;

const throttled = (retryAfter) => async (run) => {
  await settle(run, { latencyMs: LATENCY_MS, throttle: { capacity: CAPACITY, retryAfter } });
  const startedAt = now();
  const wallMs = (await readersTurn(run, AGENTS)) - startedAt;
  const { requests, refused } = await run.mock.report();
  check(requests.length === NEEDED, `${requests.length} requests were served, not ${NEEDED}`);
  return { wallMs, sentPerNeeded: (NEEDED + refused) / NEEDED, wallOverIdeal: wallMs / IDEAL_MS };
};

export const cases = [
  { name: 'throttled-bare', measure: throttled(), warmUp: ready, appliesTo: isOurs },
  { name: 'throttled-retry-after', measure: throttled(1), warmUp: ready, appliesTo: isOurs },
];
