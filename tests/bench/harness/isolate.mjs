// The benchmark runs in fresh network and PID namespaces with a minimal environment.
// Only loopback exists there, and every process but the benchmark's own belongs to the subject.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import path from 'node:path';
import { check } from '../lib/check.mjs';

export const SYSTEM_PATH = `${path.dirname(process.execPath)}:/usr/bin:/bin:/usr/sbin:/sbin`;

export function isIsolated() {
  if (!process.env.BENCH_ISOLATED) return false;
  check(process.ppid === 1, 'not in a PID namespace of our own');
  check(Object.keys(networkInterfaces()).join() === 'lo', 'loopback must be the only interface');
  return true;
}

/** Runs this program again in isolation, and gives its exit status. */
export function rerunIsolated() {
  const scratch = mkdtempSync(path.join(tmpdir(), 'bench-'));
  const env = { PATH: SYSTEM_PATH, TMPDIR: scratch, BENCH_ISOLATED: '1' };
  for (const name of ['PEERS_DIR', 'SUBAGENTD']) {
    if (process.env[name]) env[name] = path.resolve(process.env[name]);
  }
  const flags = ['--net', '--pid', '--fork', '--mount-proc', '--kill-child'];
  if (process.getuid() !== 0) flags.push('--map-root-user');
  // The shell stays as PID 1: it reaps the subject's orphans and so collects their CPU time.
  const init = ['sh', '-c', 'ip link set lo up && "$@"; exit $?', 'sh'];

  process.on('SIGINT', () => {}); // Ctrl-C ends the isolated program; this one stays to clean up.
  const { status, error } = spawnSync('unshare', [...flags, ...init, ...process.argv], { env, stdio: 'inherit' });
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  if (error) throw error;
  return status ?? 1;
}
