// Peers come from npm at pinned versions, into $PEERS_DIR. Nothing is installed globally.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { check } from '../lib/check.mjs';

/** A path inside the peers' node_modules. */
export const installed = (relative) => path.join(process.env.PEERS_DIR, 'node_modules', relative);

function installUnlessPresent(name, version) {
  check(process.env.PEERS_DIR, 'set PEERS_DIR to the folder that should hold the peers');
  const manifest = installed(`${name}/package.json`);
  if (existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version) return;
  console.error(`Installing ${name} ${version}`);
  // Install scripts would run outside the namespace, and each peer's program is started directly without them.
  const flags = ['--prefix', process.env.PEERS_DIR, '--ignore-scripts', '--save-exact', '--no-audit', '--no-fund'];
  execFileSync('npm', ['install', ...flags, `${name}@${version}`], { stdio: ['ignore', process.stderr, 'inherit'] });
}

export const npmPeer = (name, version) => ({
  kind: 'peer',
  version,
  prepare: () => installUnlessPresent(name, version),
});
