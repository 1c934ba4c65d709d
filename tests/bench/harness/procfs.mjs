// What /proc says about one process. A process that has gone reads as all zeroes.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { uptime } from 'node:os';
import { sum } from '../lib/numbers.mjs';

const MS_PER_TICK = 10;
const FORKED_WITHOUT_EXEC = 0x40; // The kernel's PF_FORKNOEXEC.
const RESET_PEAK_RSS = '5'; // See clear_refs in proc(5).

function unlessGone(action, fallback) {
  try {
    return action();
  } catch {
    return fallback;
  }
}

const read = (pid, file) => unlessGone(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'), '');

const fieldMiB = (text, name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0) / 1024;

function stat(pid) {
  const text = read(pid, 'stat');
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const field = (number) => Number(fields[number - 3] ?? 0); // Numbered as in proc(5).
  return {
    alive: text !== '' && fields[0] !== 'Z',
    parent: field(4),
    flags: field(9),
    ownCpuMs: (field(14) + field(15)) * MS_PER_TICK,
    reapedCpuMs: (field(16) + field(17)) * MS_PER_TICK,
    ageMs: uptime() * 1000 - field(22) * MS_PER_TICK,
  };
}

export const allPids = () => readdirSync('/proc').map(Number).filter(Boolean);

export const isAlive = (pid) => stat(pid).alive;

export const kill = (pid) => unlessGone(() => process.kill(pid, 'SIGKILL'));

export const commandLine = (pid) => read(pid, 'cmdline').replaceAll('\0', ' ').trim();

/** The CPU time of the children that this process has waited for. */
export const reapedCpuMs = (pid) => stat(pid).reapedCpuMs;

/**
 * Both of the kernel's counts can only fall short, so the larger is the truer: `schedstat` has nanoseconds but
 * forgets threads that have ended, and `stat` remembers them but rounds down to ticks.
 */
export function ownCpuMs(pid) {
  const threads = unlessGone(() => readdirSync(`/proc/${pid}/task`), []);
  const nanoseconds = threads.map((thread) => Number(read(pid, `task/${thread}/schedstat`).split(' ')[0]));
  return Math.max(sum(nanoseconds) / 1e6, stat(pid).ownCpuMs);
}

/** Between vfork and exec a child reports all its parent's memory a second time. An orphan has no such parent. */
function borrowsMemory(pid) {
  const { flags, parent, ageMs } = stat(pid);
  return (flags & FORKED_WITHOUT_EXEC) !== 0 && parent !== 1 && ageMs < 2000;
}

/** `field` is a line of smaps_rollup, such as `Pss`. The kernel walks every page for it, hence not on our loop. */
export async function memoryMiB(pid, field) {
  if (borrowsMemory(pid)) return 0;
  return fieldMiB(await readFile(`/proc/${pid}/smaps_rollup`, 'utf8').catch(() => ''), field);
}

/** How far resident memory has fallen from its highest since the last call. */
export function takeFallFromPeakMiB(pid) {
  if (borrowsMemory(pid)) return 0;
  const status = read(pid, 'status');
  unlessGone(() => writeFileSync(`/proc/${pid}/clear_refs`, RESET_PEAK_RSS));
  return fieldMiB(status, 'VmHWM') - fieldMiB(status, 'VmRSS');
}
