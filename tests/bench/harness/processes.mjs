import { check } from '../lib/check.mjs';
import { sum } from '../lib/numbers.mjs';
import { now, poll, sleep } from '../lib/time.mjs';
import { isIsolated } from './isolate.mjs';
import * as procfs from './procfs.mjs';

const SAMPLE_EVERY_MS = { least: 10, most: 100 };

/** The processes of one run of a subject, daemonised ones included: all in our PID namespace but our own. */
export class Processes {
  #ownPids;
  #ended = false;

  constructor(mockPid) {
    check(isIsolated(), "outside a PID namespace, other people's processes would count as the subject's");
    this.#ownPids = new Set([1, process.pid, mockPid]);
  }

  pids() {
    return procfs.allPids().filter((pid) => !this.#ownPids.has(pid));
  }

  /** A running total: only differences mean anything. */
  cpuMs() {
    const pids = this.pids();
    // Whatever has exited was reaped by another of the subject's processes, by PID 1, or by us.
    return sum(pids.map(procfs.ownCpuMs)) + sum([...pids, 1, process.pid].map(procfs.reapedCpuMs));
  }

  /** `field` is `Pss`, `Rss`, or `Pss_Anon` to leave out the mapped program files. */
  async memoryMiB(field = 'Pss') {
    return sum(await Promise.all(this.pids().map((pid) => procfs.memoryMiB(pid, field))));
  }

  /** Samples PSS until the returned function is called; that function gives the peak. */
  watchPeakPss() {
    const startedAt = now();
    let watching = true;
    let peak = 0;
    // The largest fall, and not their sum: different processes need not have peaked at the same moment.
    const takeLargestFall = () => Math.max(0, ...this.pids().map(procfs.takeFallFromPeakMiB));
    const sample = async () => {
      const fall = takeLargestFall(); // First, or memory freed between the two readings would count twice.
      const pss = await this.memoryMiB();
      peak = Math.max(peak, pss + fall);
    };
    const sampleUntilStopped = async () => {
      while (watching && !this.#ended) {
        // Often at first, to see the processes of a short run at all; then seldom, to disturb a long one less.
        const { least, most } = SAMPLE_EVERY_MS;
        await Promise.all([sample(), sleep(Math.min(most, least + (now() - startedAt) / 5))]);
      }
    };

    takeLargestFall(); // Forgets the peaks from before now.
    const sampling = sampleUntilStopped();
    return async () => {
      watching = false;
      await Promise.all([sample(), sampling]);
      return peak;
    };
  }

  isRunning(commandLine) {
    return this.pids().some((pid) => procfs.commandLine(pid) === commandLine && procfs.isAlive(pid));
  }

  /** Ends, each by its id, the processes that the subject's start gave rise to. */
  async end() {
    this.#ended = true;
    await poll(() => {
      const pids = this.pids();
      pids.forEach(procfs.kill);
      return pids.length === 0;
    }, 5000);
  }
}
