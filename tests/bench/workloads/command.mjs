// What it costs to judge a command and run it in the sandbox.
import { isOurs, settle, stepTimesMs, verifiedTurn } from '../harness/turns.mjs';
import { median } from '../lib/numbers.mjs';
import { fileName, fileToken, marker } from '../mock/markers.mjs';
import { sequence } from '../mock/sequence.mjs';

const LINES = {
  // `true` prints nothing, so only the tool's own words show that it ran.
  true: { command: 'true', expected: 'Exit code 0' },
  // Not known to be harmless, so the workspace is writable, and its protected paths each take a mount.
  writing: { command: 'touch /tmp/made', expected: 'Exit code 0' },
  compound: { command: `cd . && head -n 1 ${fileName(0)} | cat; true`, expected: fileToken(0) },
  sandboxed: { command: 'echo "sandbox=$SUBAGENTD_SANDBOX"', expected: 'sandbox=1' },
};

export const jobs = {
  command: ({ line, steps }, turn) =>
    sequence(turn, { steps, call: () => turn.toolset.bash(LINES[line].command), expected: () => LINES[line].expected }),
};

async function medianMs(run, line, steps) {
  await run.mock.configure();
  await verifiedTurn(run, marker('command', { line, steps }), steps);
  return median(await stepTimesMs(run, 'command', steps));
}

const command = (steps) => async (run) => {
  await settle(run);
  // It fails where there is no sandbox, and pays for whatever a session's first command sets up.
  const firstMs = await medianMs(run, 'sandboxed', 1);
  const figures = { firstMs };
  for (const line of ['true', 'writing', 'compound']) figures[`${line}Ms`] = await medianMs(run, line, steps);
  return figures;
};

export const cases = [{ name: 'command', measure: command(30), warmUp: command(1), appliesTo: isOurs }];
