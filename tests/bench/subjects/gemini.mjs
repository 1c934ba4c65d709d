import { AcpDriver } from '../drivers/acp.mjs';
import { installed, npmPeer } from './npm-peer.mjs';

export const gemini = {
  name: 'gemini',
  ...npmPeer('@google/gemini-cli', '0.72.0'),
  Driver: AcpDriver,

  // Over ACP it runs its subagents one at a time.
  skips: ['cancel-streams', 'fanout256-latency'],

  launch({ workspace, origin }) {
    workspace.write('home/.gemini/settings.json', {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro', disableLoopDetection: true, skipNextSpeakerCheck: true },
    });
    workspace.write('home/.gemini/trustedFolders.json', { [workspace.project]: 'TRUST_FOLDER' });
    return {
      command: process.execPath,
      args: [installed('@google/gemini-cli/bundle/gemini.js'), '--acp', '--approval-mode', 'yolo'],
      env: { GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: 'x' },
    };
  },

  toolset: () => ({
    delegate: (prompt) => ({ name: 'invoke_agent', args: { agent_name: 'generalist', prompt } }),
    answer: (response) => ({ calls: [{ name: 'complete_task', args: { result: { response } } }] }),
    read: (file_path) => ({ name: 'read_file', args: { file_path } }),
    bash: (command) => ({ name: 'run_shell_command', args: { command } }),
  }),
};
