// Many subagents at once, each of which reads three files and answers.
import { costOf, isOurs, settle, verifiedTurn } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { range } from '../lib/numbers.mjs';
import { doneToken, marker, RESULT_PATTERN, resultToken } from '../mock/markers.mjs';
import { readFiles } from '../mock/sequence.mjs';

const READS_PER_READER = 3;
export const REQUESTS_PER_READER = READS_PER_READER + 1;

export const jobs = {
  fanout({ agents, job }, { results, since, toolset }) {
    if (results.length === 0) return { calls: range(agents).map((id) => toolset.delegate(marker(job, { id }), id)) };
    const reported = new Set(since.flatMap(({ text }) => text.match(RESULT_PATTERN) ?? [])).size;
    // Where delegation returns at once, one further reply waits for all the subagents.
    const mustWait = toolset.wait && reported < agents && results.length === agents;
    const waits = mustWait ? results.flatMap(({ text }) => toolset.wait(text) ?? []) : [];
    return waits.length > 0 ? { calls: waits } : { text: doneToken(reported) };
  },

  reader({ id }, turn) {
    const finish = (count) => {
      const text = count === READS_PER_READER ? resultToken(id) : 'A read failed.';
      return turn.toolset.answer?.(text) ?? { text };
    };
    return readFiles(turn, { steps: READS_PER_READER, first: id * READS_PER_READER, finish });
  },
};

export const readersTurn = (run, agents) => verifiedTurn(run, marker('fanout', { agents, job: 'reader' }), agents);

function peakConcurrent(requests) {
  const edges = requests.flatMap(({ arrivedAt, answeredAt }) => [[arrivedAt, 1], [answeredAt ?? Infinity, -1]]);
  let open = 0;
  return Math.max(...edges.sort(([a], [b]) => a - b).map(([, change]) => (open += change)));
}

const fanout = (agents, latencyMs) => async (run) => {
  await settle(run, { latencyMs });
  const cost = await costOf(run, () => readersTurn(run, agents));
  const { requests, cpuMs: mockCpuMs } = await run.mock.report();
  const readers = requests.filter(({ kind }) => kind === 'reader');
  const expected = agents * REQUESTS_PER_READER;
  check(readers.length === expected, `${readers.length} subagent requests, not ${expected}`);
  const idealMs = (REQUESTS_PER_READER + 2) * latencyMs; // The parent's two requests, around one subagent's.
  return {
    ...cost,
    // Without latency the mock answers each request on arrival, so none ever overlap.
    ...(latencyMs > 0 && { wallOverIdeal: cost.wallMs / idealMs, peakConcurrent: peakConcurrent(readers) }),
    otherRequests: requests.length - readers.length,
    mockCpuMs,
  };
};

// Every run is a fresh process, so a warm-up only warms the home and the page cache: a small one does.
const warmUp = fanout(2, 0);

export const cases = [
  ...[8, 64, 256].flatMap((agents) => [
    { name: `fanout${agents}`, measure: fanout(agents, 0), warmUp },
    { name: `fanout${agents}-latency`, measure: fanout(agents, 200), warmUp },
  ]),
  ...[100, 1000].map((agents) => ({ name: `fanout${agents}`, measure: fanout(agents, 0), warmUp, appliesTo: isOurs })),
];
