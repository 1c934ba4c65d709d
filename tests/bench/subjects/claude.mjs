import { StreamJsonDriver } from '../drivers/stream-json.mjs';
import { installed, npmPeer } from './npm-peer.mjs';

export const claude = {
  name: 'claude',
  ...npmPeer('@anthropic-ai/claude-code', '2.1.358'),
  Driver: StreamJsonDriver,

  launch: ({ origin, raiseLimits }) => ({
    command: installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    args: [
      '-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json', '--include-partial-messages',
      '--permission-mode', 'default', '--allowedTools', 'Agent,Read,Grep,Bash',
    ],
    env: {
      ANTHROPIC_BASE_URL: origin,
      ANTHROPIC_API_KEY: 'x',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
      ...(raiseLimits && {
        CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY: '300',
        CLAUDE_CODE_MAX_CONCURRENT_SUBAGENTS: '300',
        CLAUDE_CODE_MAX_SUBAGENTS_PER_SESSION: '300',
      }),
    },
  }),

  toolset: () => ({
    delegate: (prompt, id) => ({
      name: 'Agent',
      args: { subagent_type: 'general-purpose', description: `Part ${id}`, prompt, run_in_background: false },
    }),
    read: (file_path) => ({ name: 'Read', args: { file_path } }),
    bash: (command) => ({ name: 'Bash', args: { command } }),
  }),
};
