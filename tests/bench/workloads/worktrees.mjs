// Subagents that each write a file in a worktree of their own, which is then merged back.
import { costOf, isNative, settle, verifiedTurn } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { range } from '../lib/numbers.mjs';
import { poll } from '../lib/time.mjs';
import { doneToken, marker, resultToken } from '../mock/markers.mjs';

const FOLDER = 'written';

const outputName = (id) => `${FOLDER}/part${id}.txt`;

export const jobs = {
  isolate({ agents }, { results, toolset }) {
    const delegate = (id) => toolset.delegate(marker('writer', { id }), id, { isolation: 'worktree' });
    if (results.length === 0) return { calls: range(agents).map(delegate) };
    return { text: doneToken(results.filter(({ text }, id) => text.includes(resultToken(id))).length) };
  },

  writer: ({ id }, { results, toolset }) =>
    results.length === 0 ? { calls: [toolset.write(outputName(id), resultToken(id))] } : { text: resultToken(id) },
};

/** Replays the tree's events, because the files alone would look the same had there been no isolation. */
async function checkWorktrees({ driver }, agents) {
  const types = [];
  const client = await driver.newClient(({ type }) => types.push(type));
  await client.request('session/subscribe', { sessionId: driver.sessionId });
  for (const wanted of ['worktree.opened', 'worktree.removed']) {
    const count = () => types.filter((type) => type === wanted).length;
    check(await poll(() => count() === agents, 2000), `${count()} ${wanted} events, not ${agents}`);
  }
}

const worktrees = (agents) => async (run) => {
  run.workspace.remove(`project/${FOLDER}`); // An earlier run's files would leave nothing to merge.
  await settle(run);
  const cost = await costOf(run, () => verifiedTurn(run, marker('isolate', { agents }), agents));
  for (const id of range(agents)) {
    check(run.workspace.read(`project/${outputName(id)}`) === resultToken(id), `${outputName(id)} was not merged`);
  }
  await checkWorktrees(run, agents);
  return cost;
};

export const cases = [
  { name: 'worktrees', settings: { mode: 'edit' }, measure: worktrees(8), warmUp: worktrees(1), appliesTo: isNative },
];
