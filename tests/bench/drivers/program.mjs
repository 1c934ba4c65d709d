import { spawn } from 'node:child_process';

const KEPT_STDERR_CHARACTERS = 500;

/** Gives `{child, ended}`. `ended` resolves to `{code, error}`, where `error` tells how it ended and what it last said. */
export function startProgram({ command, args, env, cwd, trace }) {
  const child = spawn(command, args, { env, cwd });
  let stderr = '';
  child.stderr.on('data', (data) => {
    stderr = (stderr + data).slice(-KEPT_STDERR_CHARACTERS);
    trace('!', data);
  });
  child.stdin.on('error', () => {}); // Reported as an exit.
  const ended = new Promise((resolve) => {
    child.on('error', (error) => resolve({ error }));
    child.on('close', (code, signal) => resolve({ code, error: new Error(`exited (${signal ?? code}): ${stderr.trim()}`) }));
  });
  return { child, ended };
}
