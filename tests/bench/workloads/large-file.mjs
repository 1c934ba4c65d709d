// Reading, searching and editing a file of 3 MB, and one of ten times that.
import { costOf, isOurs, settle, stepTimesMs, verifiedTurn } from '../harness/turns.mjs';
import { range } from '../lib/numbers.mjs';
import { marker } from '../mock/markers.mjs';
import { sequence } from '../mock/sequence.mjs';

const FILE = 'large.log';
const LINE_BYTES = 50;

const lineToken = (line) => `LINE-${line}-TEXT`;

const stepsFor = (lines) => {
  const late = lineToken(lines - 50);
  return [
    { figure: 'readStartMs', call: ({ read }) => read(FILE), expected: lineToken(10) },
    { figure: 'readEndMs', call: ({ read }) => read(FILE, { offset: lines - 100, limit: 100 }), expected: late },
    { figure: 'grepMs', call: ({ grep }) => grep(late), expected: `${FILE}:${lines - 50}:` },
    { figure: 'editMs', call: ({ edit }) => edit(FILE, late, 'EDITED'), expected: `Changed ${FILE}` },
    { figure: 'editBackMs', call: ({ edit }) => edit(FILE, 'EDITED', late), expected: `Changed ${FILE}` },
  ];
};

export const jobs = {
  large({ lines }, turn) {
    const steps = stepsFor(lines);
    return sequence(turn, {
      steps: steps.length,
      call: (step) => steps[step].call(turn.toolset),
      expected: (step) => steps[step].expected,
    });
  },
};

function caseOf(megabytes) {
  const lines = (megabytes * 1e6) / LINE_BYTES;
  const steps = stepsFor(lines);
  const files = () => [[FILE, range(lines).map((line) => `${lineToken(line + 1).padEnd(LINE_BYTES - 1, '.')}\n`).join('')]];
  const measure = async (run) => {
    await settle(run);
    const { cpuMs, peakPssMiB } = await costOf(run, () => verifiedTurn(run, marker('large', { lines }), steps.length));
    const times = await stepTimesMs(run, 'large', steps.length);
    return { ...Object.fromEntries(steps.map(({ figure }, step) => [figure, times[step]])), cpuMs, peakPssMiB };
  };
  return { name: `large-file${megabytes}`, settings: { mode: 'edit' }, files, measure, appliesTo: isOurs };
}

export const cases = [3, 30].map(caseOf);
