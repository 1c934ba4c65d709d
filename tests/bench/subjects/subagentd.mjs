import { existsSync } from 'node:fs';
import { AcpDriver } from '../drivers/acp.mjs';
import { CliDriver } from '../drivers/cli.mjs';
import { NativeStdioDriver, NativeSocketDriver } from '../drivers/native.mjs';
import { check } from '../lib/check.mjs';

const RAISED_LIMITS = { max_steps: 2000, max_sessions: 2000 };

export const providerEnv = (origin) => ({
  SUBAGENTD_BASE_URL: `${origin}/v1`,
  SUBAGENTD_MODEL: 'mock',
  SUBAGENTD_API_KEY: 'x',
});

export const toolset = () => ({
  delegate: (prompt, id, more) => ({ name: 'task', args: { agent: 'general', description: `Part ${id}`, prompt, ...more } }),
  read: (path, window) => ({ name: 'read', args: { path, ...window } }),
  write: (path, content) => ({ name: 'write', args: { path, content } }),
  edit: (path, old, replacement) => ({ name: 'edit', args: { path, old, new: replacement } }),
  knowledge: (query) => ({ name: 'knowledge', args: { query } }),
  grep: (pattern) => ({ name: 'grep', args: { pattern } }),
  glob: (pattern) => ({ name: 'glob', args: { pattern } }),
  bash: (command) => ({ name: 'bash', args: { command } }),
});

const through = (name, Driver, args) => ({
  name,
  kind: 'ours',
  Driver,
  toolset,

  prepare: () => check(existsSync(process.env.SUBAGENTD ?? ''), 'SUBAGENTD must be the path of a subagentd binary'),

  launch({ workspace, origin, raiseLimits, settings }) {
    // JSON is YAML. Commands are allowed beforehand, as for the peers, and `run` has no terminal to ask on.
    workspace.write('home/.config/subagentd/config.yaml', {
      permission: { bash: 'allow' },
      ...(raiseLimits && { limits: RAISED_LIMITS }),
      ...settings,
    });
    return { command: process.env.SUBAGENTD, args, env: providerEnv(origin) };
  },
});

export const INTERFACES = [
  through('acp', AcpDriver, ['acp', '--standalone']),
  through('acp-daemon', AcpDriver, ['acp']),
  through('stdio', NativeStdioDriver, ['stdio']),
  through('socket', NativeSocketDriver, ['serve']),
  through('cli', CliDriver, ['run']),
];
