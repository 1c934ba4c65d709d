import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Milliseconds on the system's monotonic clock, so comparable between processes. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

/** Gives `{ms, value}` of an asynchronous action. */
export async function timed(action) {
  const startedAt = now();
  const value = await action();
  return { ms: now() - startedAt, value };
}

/** Polls until `probe` gives something truthy and returns it, or null after `ms`. */
export async function poll(probe, ms, everyMs = 20) {
  for (const deadline = now() + ms; now() < deadline; await sleep(everyMs)) {
    const value = await probe();
    if (value) return value;
  }
  return null;
}
