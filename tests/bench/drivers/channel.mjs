import { createInterface } from 'node:readline';
import { deferred } from '../lib/promises.mjs';
import { startProgram } from './program.mjs';

/** JSON messages, one a line, in both directions. Its owner sets `onMessage`. */
export class Channel {
  onMessage = () => {};
  #broken = deferred();
  #output;
  #trace;

  /** Starts a program and talks to it on its standard streams. */
  static toProgram(launch) {
    const { child, ended } = startProgram(launch);
    return new Channel({ input: child.stdout, output: child.stdin, ended, trace: launch.trace });
  }

  /** `ended` resolves to `{error}` when the other side has gone. */
  constructor({ input, output, ended, trace }) {
    this.#output = output;
    this.#trace = trace;
    ended.then(({ error }) => this.#broken.reject(error));
    createInterface({ input })
      .on('line', (line) => this.#receive(line))
      .on('error', this.#broken.reject);
  }

  send(message) {
    const line = JSON.stringify(message);
    this.#trace('>', line);
    this.#output.write(`${line}\n`);
  }

  /** Settles as `promise` does, or fails as soon as the channel breaks. */
  whileOpen(promise) {
    return Promise.race([promise, this.#broken.promise]);
  }

  #receive(line) {
    this.#trace('<', line);
    try {
      if (line.startsWith('{')) this.onMessage(JSON.parse(line));
    } catch (error) {
      this.#broken.reject(error); // A bad message fails its run, and not the whole benchmark.
    }
  }
}
