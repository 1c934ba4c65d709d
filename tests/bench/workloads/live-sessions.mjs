// What one more short session costs while a client watches it, and so keeps it in memory.
import { isNative, settle } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { marker } from '../mock/markers.mjs';

const liveSessions = (count) => async (run) => {
  const { driver, processes } = run;
  await settle(run);
  const before = await processes.memoryMiB('Pss');
  for (let id = 0; id < count; id++) {
    const { sessionId } = await driver.request('session/create', { workspace: driver.launch.cwd });
    await driver.request('session/subscribe', { sessionId });
    await driver.request('session/prompt', { sessionId, prompt: marker('reader', { id: id % 64 }) });
    const { status } = await driver.request('session/wait', { sessionId });
    check(status === 'completed', `a turn ended ${status}`);
  }
  return { eachMiB: ((await processes.memoryMiB('Pss')) - before) / count };
};

export const cases = [{ name: 'live-sessions', measure: liveSessions(500), warmUp: liveSessions(2), appliesTo: isNative }];
