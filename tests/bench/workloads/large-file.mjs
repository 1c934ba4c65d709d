// Reading a window of a 32 MB file, at its start and at its end.
import { costOf, isOurs, settle, stepTimesMs, verifiedTurn } from '../harness/turns.mjs';
import { range } from '../lib/numbers.mjs';
import { marker } from '../mock/markers.mjs';
import { sequence } from '../mock/sequence.mjs';

const FILE = 'large.log';
const LINES = 500_000;
const LINE_BYTES = 64;

const lineToken = (line) => `LINE-${line}-TEXT`;

const READS = [
  { window: {}, line: 10 },
  { window: { offset: LINES - 100, limit: 100 }, line: LINES - 50 },
];

export const jobs = {
  skim: (_, turn) =>
    sequence(turn, {
      steps: READS.length,
      call: (step) => turn.toolset.read(FILE, READS[step].window),
      expected: (step) => lineToken(READS[step].line),
    }),
};

const files = () => [[FILE, range(LINES).map((line) => `${lineToken(line + 1).padEnd(LINE_BYTES - 1, '.')}\n`).join('')]];

async function skim(run) {
  await settle(run);
  const { cpuMs, peakPssMiB } = await costOf(run, () => verifiedTurn(run, marker('skim'), READS.length));
  const [startMs, endMs] = await stepTimesMs(run, 'skim', READS.length);
  return { startMs, endMs, cpuMs, peakPssMiB };
}

export const cases = [{ name: 'large-file', files, measure: skim, appliesTo: isOurs }];
