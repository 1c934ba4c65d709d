import { AcpDriver } from '../drivers/acp.mjs';
import { installed, npmPeer } from './npm-peer.mjs';

const VERSION = '1.19.5';

/** opencode npm-installs its plugin SDK at start until this is in place, as it is after one launch online. */
function markPluginSdkInstalled(workspace) {
  const manifest = { dependencies: { '@opencode-ai/plugin': VERSION } };
  workspace.folder('home/.config/opencode/node_modules');
  workspace.write('home/.config/opencode/package.json', manifest);
  workspace.write('home/.config/opencode/package-lock.json', { lockfileVersion: 3, packages: { '': manifest } });
}

const variant = (name, settings) => ({
  name,
  ...npmPeer('opencode-ai', VERSION),
  Driver: AcpDriver,

  launch({ workspace, origin }) {
    markPluginSdkInstalled(workspace);
    workspace.write('home/.config/opencode/opencode.json', {
      ...settings,
      model: 'mock/mock',
      small_model: 'mock/mock',
      enabled_providers: ['mock'],
      autoupdate: false,
      share: 'disabled',
      permission: 'allow',
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${origin}/v1`, apiKey: 'x' },
          models: { mock: { name: 'mock', tool_call: true, limit: { context: 1_000_000, output: 32_000 } } },
        },
      },
    });
    return {
      command: installed(`opencode-linux-${process.arch}/bin/opencode`),
      args: ['acp', '--pure'],
      env: {
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        npm_config_offline: 'true',
      },
    };
  },

  toolset: () => ({
    delegate: (prompt, id) => ({ name: 'task', args: { subagent_type: 'general', description: `Part ${id}`, prompt } }),
    read: (filePath) => ({ name: 'read', args: { filePath } }),
    bash: (command) => ({ name: 'bash', args: { command, description: 'Run a command' } }),
  }),
});

export const opencode = variant('opencode', {});

/** Without the git snapshots that it takes around every step for undo. */
export const opencodeNoSnapshot = variant('opencode-nosnap', { snapshot: false });
