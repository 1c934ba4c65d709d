// Further clients on one tree: many that watch it live, and one that joins after a long session.
import { costOf, isNative, settle } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { range } from '../lib/numbers.mjs';
import { deferred } from '../lib/promises.mjs';
import { now } from '../lib/time.mjs';
import { readersTurn } from './fanout.mjs';
import { loopTurn } from './loop.mjs';

/**
 * Connects a client that is to follow the driver's tree to the end of the root's second turn, the first being the
 * trivial one. It keeps the `seqs` of the stored events, and `finished()` gives when it had the last.
 */
async function connectWatcher({ driver }) {
  const { sessionId } = driver;
  const seqs = [];
  const finishedAt = deferred();
  let turns = 0;
  const client = await driver.newClient((event) => {
    if (event.seq !== undefined && turns < 2) seqs.push(event.seq);
    if (event.type === 'turn.finished' && event.sessionId === sessionId && ++turns === 2) finishedAt.resolve(now());
  });
  return {
    seqs,
    subscribe: () => client.request('session/subscribe', { sessionId }),
    finished: () => client.whileOpen(finishedAt.promise),
  };
}

async function subscribedWatcher(run) {
  const watcher = await connectWatcher(run);
  await watcher.subscribe();
  return watcher;
}

function checkSameEvents([first, ...others]) {
  check(others.every(({ seqs }) => seqs.join() === first.seqs.join()), 'the clients saw different events');
}

const manySubscribers = (clients, agents) => async (run) => {
  await settle(run);
  const watchers = await Promise.all(range(clients).map(() => subscribedWatcher(run)));
  const cost = await costOf(run, async () => {
    await readersTurn(run, agents);
    return Math.max(...(await Promise.all(watchers.map((watcher) => watcher.finished()))));
  });
  checkSameEvents(watchers);
  return { ...cost, eventsEach: watchers[0].seqs.length };
};

const replay = (steps) => async (run) => {
  await settle(run);
  // Connected beforehand, so that the start of a relay is not charged to the replay.
  const latecomer = await connectWatcher(run);
  const witness = await subscribedWatcher(run);
  await loopTurn(run, steps);
  await witness.finished();
  const cost = await costOf(run, () => latecomer.subscribe().then(latecomer.finished));
  checkSameEvents([witness, latecomer]);
  const events = latecomer.seqs.length;
  return { ...cost, events, eventsPerSecond: (events * 1000) / cost.wallMs };
};

export const cases = [
  { name: 'subscribers', measure: manySubscribers(32, 64), warmUp: manySubscribers(2, 2), appliesTo: isNative },
  { name: 'replay', measure: replay(1000), warmUp: replay(5), appliesTo: isNative },
];
