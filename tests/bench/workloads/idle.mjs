// Memory two seconds after a trivial turn.
import { settle, SETTLE_MS } from '../harness/turns.mjs';
import { sleep } from '../lib/time.mjs';
import { ready } from './ready.mjs';

async function idle(run) {
  const { processes } = run;
  await settle(run);
  await sleep(2000 - SETTLE_MS);
  return {
    pssMiB: await processes.memoryMiB('Pss'),
    anonymousMiB: await processes.memoryMiB('Pss_Anon'),
    rssMiB: await processes.memoryMiB('Rss'),
    processes: processes.pids().length,
  };
}

export const cases = [{ name: 'idle', runs: 5, measure: idle, warmUp: ready }];
