import { now } from '../lib/time.mjs';

/**
 * A client of one protocol, for one run. Each subclass has:
 *   open()         starts the subject and creates a session
 *   runTurn(text)  resolves when the turn is over, having passed the main agent's text to `addText`
 *   cancel()       asks for the running turn to end, and does not wait
 * Nothing here stops the subject: the harness ends all its processes after the run.
 */
export class Driver {
  /** Whether a session outlives a turn in the client, and text arrives as the model writes it. */
  static interactive = true;

  /** The main agent's text in the latest turn, as `[{at, text}]`. */
  chunks = [];

  /** `launch` is `{command, args, env, cwd, trace(direction, text)}`. */
  constructor(launch) {
    this.launch = launch;
  }

  prompt(text) {
    this.chunks = [];
    return this.runTurn(text);
  }

  get text() {
    return this.chunks.map(({ text }) => text).join('');
  }

  addText(text) {
    this.chunks.push({ at: now(), text });
  }
}
