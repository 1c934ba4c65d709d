import { text as readAll } from 'node:stream/consumers';
import { Driver } from './driver.mjs';
import { startProgram } from './program.mjs';

/** `subagentd run`: a process for each turn, which prints the Result when the turn ends. */
export class CliDriver extends Driver {
  static interactive = false;

  #sessionId;
  #child;

  async open() {} // The first turn starts the daemon and creates the session.

  async runTurn(prompt) {
    const session = this.#sessionId ? ['--session', this.#sessionId] : [];
    const args = [...this.launch.args, prompt, '--json', ...session];
    const { child, ended } = startProgram({ ...this.launch, args });
    this.#child = child;
    child.stdin.end();
    const [output, { code, error }] = await Promise.all([readAll(child.stdout), ended]);
    this.launch.trace('<', output);
    if (code !== 0) throw new Error(`${error.message} ${output.slice(0, 500)}`);
    const { sessionId, text } = JSON.parse(output);
    this.#sessionId = sessionId;
    this.addText(text);
  }

  cancel() {
    this.#child.kill('SIGINT');
  }
}
