// Subagents that delegate: each has four children, down to readers three levels below the root.
import { costOf, isOurs, requestsOf, settle, verifiedTurn } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { range } from '../lib/numbers.mjs';
import { doneToken, marker, resultToken } from '../mock/markers.mjs';
import { REQUESTS_PER_READER } from './fanout.mjs';

const WIDTH = 4;
const ROOT_ID = 0;

export const jobs = {
  // A branch reports success only if all its children did, so the root's answer vouches for the whole tree.
  branch({ id, levels }, { results, toolset }) {
    const children = range(WIDTH).map((index) => id * WIDTH + index + 1);
    const promptFor = (child) =>
      levels > 1 ? marker('branch', { id: child, levels: levels - 1 }) : marker('reader', { id: child });
    if (results.length === 0) return { calls: children.map((child) => toolset.delegate(promptFor(child), child)) };
    const reported = children.filter((child) => results.some(({ text }) => text.includes(resultToken(child)))).length;
    if (id === ROOT_ID) return { text: doneToken(reported) };
    return { text: reported === WIDTH ? resultToken(id) : 'A child failed.' };
  },
};

const nested = (levels) => async (run) => {
  await settle(run);
  const cost = await costOf(run, () => verifiedTurn(run, marker('branch', { id: ROOT_ID, levels }), WIDTH));
  const { length: requests } = await requestsOf(run, 'reader');
  const expected = WIDTH ** levels * REQUESTS_PER_READER;
  check(requests === expected, `${requests} requests from the leaves, not ${expected}`);
  return cost;
};

export const cases = [{ name: 'nested', measure: nested(3), warmUp: nested(1), appliesTo: isOurs }];
