import { AppServerDriver } from '../drivers/app-server.mjs';
import { installed, npmPeer } from './npm-peer.mjs';

const config = (origin, raiseLimits) => `
model = "mock"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access" # The other peers run their tools without an OS sandbox too.
allow_login_shell = false
check_for_update_on_startup = false
web_search = "disabled"

[model_providers.mock]
name = "mock"
base_url = "${origin}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false

[features]
api_key_model_discovery = false
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false

[agents]
${raiseLimits ? 'max_concurrent_threads_per_session = 300' : ''}
`;

export const codex = {
  name: 'codex',
  ...npmPeer('@openai/codex', '0.177.4'),
  Driver: AppServerDriver,

  launch({ workspace, origin, raiseLimits }) {
    workspace.write('home/.codex/config.toml', config(origin, raiseLimits));
    const cpu = { x64: 'x86_64', arm64: 'aarch64' }[process.arch];
    return {
      // The native program, so that the npm package's Node launcher is not counted against it.
      command: installed(`@openai/codex-linux-${process.arch}/vendor/${cpu}-unknown-linux-musl/bin/codex`),
      args: ['app-server'],
      env: { MOCK_API_KEY: 'x' },
    };
  },

  toolset(tools) {
    const call = (name, args) => ({ name, namespace: tools.find((tool) => tool.name === name)?.namespace, args });
    const bash = (cmd) => call('exec_command', { cmd, yield_time_ms: 30_000 });
    return {
      delegate: (message) => call('spawn_agent', { message }),
      wait(spawnResult) {
        const id = /"agent_id":"([^"]+)"/.exec(spawnResult)?.[1];
        return id && call('wait_agent', { targets: [id], timeout_ms: 600_000 });
      },
      read: (file) => bash(`cat ${file}`), // Codex has no read tool.
      bash,
    };
  },
};
