// Usage: sdk_client.mjs AGENT CAPABILITIES. With the official SDK, it prompts "fan out" and approves what that asks,
// then prompts "stall" and cancels that when a line comes on its input. It prints the two stop reasons.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Readable, Writable } from 'node:stream';

const acp = createRequire(`${process.env.ACP_CLIENTS}/`)('@agentclientprotocol/sdk');
const [command, capabilities] = process.argv.slice(2);

function approve({ params }) {
  const { optionId } = params.options.find(({ kind }) => kind === 'allow_once');
  return { outcome: { outcome: 'selected', optionId } };
}

async function converse(agent) {
  await agent.request('initialize', {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: JSON.parse(capabilities),
  });
  const { sessionId } = await agent.request('session/new', { cwd: process.cwd(), mcpServers: [] });
  const run = async (text) => {
    const { stopReason } = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    console.log(stopReason);
  };
  await run('fan out');
  process.stdin.once('data', () => agent.notify('session/cancel', { sessionId }));
  await run('stall');
}

const child = spawn(command, { stdio: ['pipe', 'pipe', 'inherit'] });
const exited = once(child, 'exit');
await acp
  .client({ name: 'subagentd-tests' })
  .onRequest('session/request_permission', approve)
  // With a handler, the SDK parses each update, and logs one that it cannot.
  .onNotification('session/update', () => {})
  .connectWith(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)), converse);
child.stdin.end();
await exited;
