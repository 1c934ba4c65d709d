// A bare ACP agent with no prompt, permissions, storage or progress reports. It is not a product:
// its figures bound what the mock and the drivers add.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createInterface } from 'node:readline';

const TOOLS = {
  task: ({ prompt }, signal) => runAgent([{ role: 'user', content: prompt }], signal, () => {}),
  read: ({ path }) => readFileSync(path, 'utf8'),
  bash: ({ command }, signal) => once(spawn('bash', ['-c', command], { signal, stdio: 'ignore' }), 'exit').then(String),
};
const tools = Object.keys(TOOLS).map((name) => ({ type: 'function', function: { name, parameters: { type: 'object' } } }));

async function complete(messages, signal, onText) {
  const post = request(`${process.env.SUBAGENTD_BASE_URL}/chat/completions`, { method: 'POST', signal });
  post.on('error', () => {}); // Surfaces through `once` or the response.
  post.end(JSON.stringify({ model: process.env.SUBAGENTD_MODEL, stream: true, messages, tools }));
  const [response] = await once(post, 'response');
  const message = { role: 'assistant', content: '', tool_calls: [] };
  let rest = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const events = (rest + chunk).split('\n\n');
    rest = events.pop();
    for (const event of events.filter((text) => text.startsWith('data: {'))) {
      const { content, tool_calls = [] } = JSON.parse(event.slice('data: '.length)).choices[0].delta;
      message.tool_calls.push(...tool_calls);
      message.content += content ?? '';
      if (content) onText(content);
    }
  }
  return message;
}

async function runAgent(messages, signal, onText) {
  for (;;) {
    const message = await complete(messages, signal, onText);
    messages.push(message);
    if (message.tool_calls.length === 0) return message.content;
    const run = async ({ id, function: call }) => ({
      role: 'tool',
      tool_call_id: id,
      content: await TOOLS[call.name](JSON.parse(call.arguments), signal),
    });
    messages.push(...(await Promise.all(message.tool_calls.map(run))));
  }
}

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const history = [];
let turn;

const METHODS = {
  initialize: () => ({ protocolVersion: 1 }),
  'session/new': () => ({ sessionId: 'only' }),
  'session/cancel': () => turn.abort(),
  'session/prompt'({ sessionId, prompt }) {
    turn = new AbortController();
    history.push({ role: 'user', content: prompt[0].text });
    const onText = (text) => {
      const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
      send({ method: 'session/update', params: { sessionId, update } });
    };
    return runAgent(history, turn.signal, onText).then(
      () => ({ stopReason: 'end_turn' }),
      () => ({ stopReason: 'cancelled' }),
    );
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = await METHODS[method](params);
  if (id !== undefined) send({ id, result });
});
