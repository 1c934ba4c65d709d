// How many of 64 subagents run at once with the subject's limits left alone.
import { requestsOf, settle } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { poll } from '../lib/time.mjs';
import { startTalkers } from './cancel.mjs';
import { ready } from './ready.mjs';

const AGENTS = 64;

async function defaultLimit(run) {
  const started = async () => (await requestsOf(run, 'talker')).length;
  const growsPast = (count) => poll(async () => (await started()) > count, 4000, 200);
  await settle(run);
  startTalkers(run, AGENTS);
  check(await poll(started, 30_000), 'no subagent started');
  let streaming;
  do {
    streaming = await started();
  } while (streaming < AGENTS && (await growsPast(streaming)));
  return { streamingOf64: streaming };
}

export const cases = [{ name: 'limit', runs: 1, measure: defaultLimit, warmUp: ready, raiseLimits: false }];
