import { fileURLToPath } from 'node:url';
import { AcpDriver } from '../drivers/acp.mjs';
import { providerEnv, toolset } from './subagentd.mjs';

/** The least that passes the workloads, with subagentd's tools: it shows what the benchmark itself costs. */
export const floor = {
  name: 'floor',
  kind: 'floor',
  version: `node ${process.versions.node}`,
  Driver: AcpDriver,
  toolset,

  launch: ({ origin }) => ({
    command: process.execPath,
    args: [fileURLToPath(new URL('./floor-agent.mjs', import.meta.url))],
    env: providerEnv(origin),
  }),
};
