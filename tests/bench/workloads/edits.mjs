// Journalled edits, one file after another, and then showing and undoing them all.
import { isNative, settle, stepTimesMs, verifiedTurn } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { median, range } from '../lib/numbers.mjs';
import { timed } from '../lib/time.mjs';
import { fileName, fileToken, marker } from '../mock/markers.mjs';
import { sequence } from '../mock/sequence.mjs';

const editedToken = (index) => `FILE-${index}-EDITED`;

export const jobs = {
  edits: ({ steps }, turn) =>
    sequence(turn, {
      steps,
      call: (step) => turn.toolset.edit(fileName(step), fileToken(step), editedToken(step)),
      expected: fileName,
    }),
};

async function wholeDiff(driver, cursor) {
  const { files, nextCursor } = await driver.request('session/diff', { sessionId: driver.sessionId, cursor });
  return nextCursor ? [...files, ...(await wholeDiff(driver, nextCursor))] : files;
}

const edits = (steps) => async (run) => {
  const { driver, workspace } = run;
  const contents = () => range(steps).map((index) => workspace.read(`project/${fileName(index)}`));
  const originals = contents();
  await settle(run);
  await verifiedTurn(run, marker('edits', { steps }), steps);
  check(contents().every((text, index) => text.startsWith(editedToken(index))), 'a file was not edited');

  const diff = await timed(() => wholeDiff(driver));
  const isShown = (index) => diff.value.some((file) => file.journalled && file.diff.includes(`+${editedToken(index)}`));
  check(range(steps).every(isShown), 'an edit is missing from the diff');

  const undo = await timed(() => driver.request('session/undo', { sessionId: driver.sessionId }));
  check(contents().every((text, index) => text === originals[index]), 'a file was not restored');
  return { editMs: median(await stepTimesMs(run, 'edits', steps)), diffMs: diff.ms, undoMs: undo.ms };
};

export const cases = [{ name: 'edits', settings: { mode: 'edit' }, measure: edits(100), warmUp: edits(2), appliesTo: isNative }];
