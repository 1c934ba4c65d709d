// `grep` and `glob` over a large tree, each looking for something that only one file has.
import { costOf, isOurs, settle, stepTimesMs, verifiedTurn } from '../harness/turns.mjs';
import { sourceText } from '../harness/workspace.mjs';
import { median, range } from '../lib/numbers.mjs';
import { marker } from '../mock/markers.mjs';
import { sequence } from '../mock/sequence.mjs';

const NEEDLES = 5;
const FILES_PER_FOLDER = 50;
const FOLDERS_PER_PACKAGE = 20;

// The searches name only a part of each file's name, so an echo of the pattern does not pass for a match.
const needleName = (needle) => `needle${needle}_found.c`;
const needleText = (needle) => `NEEDLE_${needle}_TEXT`;

const findNeedles = (turn, call) => sequence(turn, { steps: NEEDLES, call, expected: needleName });

export const jobs = {
  grep: (_, turn) => findNeedles(turn, (needle) => turn.toolset.grep(needleText(needle))),
  glob: (_, turn) => findNeedles(turn, (needle) => turn.toolset.glob(`**/needle${needle}_*.c`)),
};

function folderOf(file) {
  const folder = Math.floor(file / FILES_PER_FOLDER);
  return `packages/package${Math.floor(folder / FOLDERS_PER_PACKAGE)}/module${folder % FOLDERS_PER_PACKAGE}`;
}

function* haystack(count) {
  // Few distinct texts, so that git has few objects to write.
  const texts = range(FILES_PER_FOLDER).map((seed) => sourceText('// hay', seed));
  for (const file of range(count - NEEDLES)) yield [`${folderOf(file)}/unit${file}.c`, texts[file % texts.length]];
  for (const needle of range(NEEDLES)) {
    yield [`${folderOf((needle * count) / NEEDLES)}/${needleName(needle)}`, sourceText(needleText(needle), needle)];
  }
}

async function measureTool(run, tool) {
  const { cpuMs, peakPssMiB } = await costOf(run, () => verifiedTurn(run, marker(tool), NEEDLES));
  return { callMs: median(await stepTimesMs(run, tool, NEEDLES)), cpuMsPerCall: cpuMs / NEEDLES, peakPssMiB };
}

async function search(run) {
  await settle(run);
  const grep = await measureTool(run, 'grep');
  const glob = await measureTool(run, 'glob');
  return {
    grepMs: grep.callMs,
    grepCpuMs: grep.cpuMsPerCall,
    globMs: glob.callMs,
    globCpuMs: glob.cpuMsPerCall,
    peakPssMiB: Math.max(grep.peakPssMiB, glob.peakPssMiB),
  };
}

export const cases = [5000, 50_000].map((count) => ({
  name: `search${count}`,
  files: () => haystack(count),
  measure: search,
  appliesTo: isOurs,
}));
