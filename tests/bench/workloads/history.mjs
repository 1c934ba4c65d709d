// A store of 10,000 sessions and a million events: listing, searching, usage, deleting, and what it adds to the start.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { isNative, verifiedTurn } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { median, range } from '../lib/numbers.mjs';
import { timed } from '../lib/time.mjs';
import { doneToken, marker } from '../mock/markers.mjs';
import { readFiles } from '../mock/sequence.mjs';
import { ready } from './ready.mjs';

const SESSIONS = 10_000;
const STEPS = 24; // Of four events each. With the turn's own, a session has a little over 100.
const REPEATS = 7;

const prose = (sentences) => range(sentences).map((at) => `The handler of case ${at} checks its input, and then retries the request twice. `).join('');

export const jobs = {
  narrate: (_, turn) => ({
    text: prose(2),
    ...readFiles(turn, { steps: STEPS, finish: (count) => ({ text: `${prose(20)}解析器已经修复。${doneToken(count)}` }) }),
  }),
};

/** One real session is copied until the store is full. The daemon then digests the copies, as it does when it is idle. */
async function fill(run) {
  await run.driver.open();
  await verifiedTurn(run, marker('narrate'), STEPS);
  const store = path.join(run.workspace.env.XDG_DATA_HOME, 'subagentd/store.db');
  const script = fileURLToPath(new URL('history_copies.py', import.meta.url));
  const events = Number(execFileSync('python3', [script, store, String(SESSIONS)]));
  check(events >= 1_000_000, `there are only ${events} events`);
  const { ms, value } = await timed(() => run.driver.request('usage/report', {}));
  execFileSync('sync', [store]); // Or the next start would wait for the disk.
  return { events, digestMs: ms, storedMiB: value.storedBytes / 2 ** 20 };
}

async function history(run) {
  const start = await ready(run);
  const medianMs = async (method, params, isRight) => {
    const times = [];
    while (times.length < REPEATS) {
      const { ms, value } = await timed(() => run.driver.request(method, params));
      check(isRight(value), `${method} ${JSON.stringify(params)} gave a wrong answer`);
      times.push(ms);
    }
    return median(times);
  };
  const listMs = (params, count) => medianMs('session/list', params, ({ sessions }) => sessions.length === count);
  const figures = {
    ...start,
    listMs: await listMs({}, 50),
    emptyFilterMs: await listMs({ status: 'failed' }, 0),
    commonSearchMs: await listMs({ search: 'retries 修复' }, 50),
    rareSearchMs: await listMs({ search: 'handler topic9999x' }, 1),
    absentSearchMs: await listMs({ search: '错误' }, 0),
    usageMs: await medianMs('usage/report', { days: 400 }, ({ total }) => total.runs >= SESSIONS),
    dashboardMs: await medianMs('report/render', { days: 400 }, ({ html }) => html.includes('By model')),
  };
  const [{ sessionId }] = (await run.driver.request('session/list', { search: 'topic' })).sessions;
  return { ...figures, deleteMs: (await timed(() => run.driver.request('session/delete', { sessionId }))).ms };
}

export const cases = [{ name: 'history', runs: 5, measure: history, warmUp: fill, appliesTo: isNative }];
