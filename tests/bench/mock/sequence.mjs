import path from 'node:path';
import { doneToken, FILE_COUNT, fileName, fileToken } from './markers.mjs';

/**
 * The next reply of a job that makes `steps` tool calls, one a request. `call(step)` spells a call, and its result
 * must contain `expected(step)`. The last reply is `finish` of how many did.
 */
export function sequence({ results }, { steps, call, expected, finish = (count) => ({ text: doneToken(count) }) }) {
  if (results.length < steps) return { calls: [call(results.length)] };
  return finish(results.filter(({ text }, step) => text.includes(expected(step))).length);
}

/** A sequence that reads the workspace's files in order, from the one numbered `first`. */
export function readFiles(turn, { steps, first = 0, finish }) {
  const fileAt = (step) => (first + step) % FILE_COUNT;
  return sequence(turn, {
    steps,
    call: (step) => turn.toolset.read(path.join(turn.project, fileName(fileAt(step)))),
    expected: (step) => fileToken(fileAt(step)),
    finish,
  });
}
