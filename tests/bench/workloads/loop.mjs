// One agent reads files one after another: what a step costs, and whether that grows with the history.
import { isOurs, requestsOf, settle, stepTimesMs, verifiedTurn } from '../harness/turns.mjs';
import { median } from '../lib/numbers.mjs';
import { marker } from '../mock/markers.mjs';
import { readFiles } from '../mock/sequence.mjs';

export const jobs = { loop: ({ steps }, turn) => readFiles(turn, { steps }) };

export const loopTurn = (run, steps) => verifiedTurn(run, marker('loop', { steps }), steps);

// Memory is read only at the end, because sampling it would show in steps this short.
const loop = (steps) => async (run) => {
  await settle(run);
  const cpuBefore = run.processes.cpuMs();
  await loopTurn(run, steps);
  const cpuMs = run.processes.cpuMs() - cpuBefore;
  const times = await stepTimesMs(run, 'loop', steps);
  const fifth = steps / 5;
  return {
    stepMs: median(times),
    firstFifthStepMs: median(times.slice(0, fifth)),
    lastFifthStepMs: median(times.slice(-fifth)),
    cpuMsPerStep: cpuMs / steps,
    finalPssMiB: await run.processes.memoryMiB(),
    lastRequestBytes: (await requestsOf(run, 'loop')).at(-1).bytes,
  };
};

export const cases = [
  { name: 'loop100', measure: loop(100), warmUp: loop(5) },
  { name: 'loop1000', measure: loop(1000), warmUp: loop(5), appliesTo: isOurs },
];
