import { AcpDriver } from '../drivers/acp.mjs';
import { installed, npmPeer } from './npm-peer.mjs';

export const copilot = {
  name: 'copilot',
  ...npmPeer('@github/copilot', '1.0.102'),
  Driver: AcpDriver,

  // It refuses more than 32 subagents. Its `subagents.maxConcurrency` is for usage-billed accounts and does nothing offline.
  skips: ['fanout64', 'fanout64-latency', 'fanout256', 'fanout256-latency'],

  launch: ({ origin }) => ({
    command: installed(`@github/copilot-linux-${process.arch}/copilot`),
    args: ['--acp', '--allow-all-tools', '--no-auto-update'],
    env: {
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_PROVIDER_BASE_URL: `${origin}/v1`,
      COPILOT_PROVIDER_API_KEY: 'x',
      COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '1000000',
      COPILOT_MODEL: 'mock',
    },
  }),

  toolset: () => ({
    delegate: (prompt, id) => ({
      name: 'task',
      args: { agent_type: 'general-purpose', name: `part-${id}`, description: `Part ${id}`, prompt, mode: 'sync' },
    }),
    read: (path) => ({ name: 'view', args: { path } }),
    bash: (command) => ({ name: 'bash', args: { command, description: 'Run a command' } }),
  }),
};
