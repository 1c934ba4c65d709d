// The mock model server. It is a process of its own, steered over IPC by mock/handle.mjs.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { now, sleep } from '../lib/time.mjs';
import { subjectNamed } from '../subjects/index.mjs';
import { dialectFor } from './dialects.mjs';
import { deltaToken } from './markers.mjs';
import { decide } from './script.mjs';

let settings = {}; // {subject, project, latencyMs, throttle: {capacity, retryAfter?}, dumpDir}
let log = []; // One record for each model request since the last `configure`.
let refused = 0; // How many more were answered 429.
let cpuAtStart = process.cpuUsage();
let serving = 0; // Requests that are waiting out the latency.
let nextId = 0;

function refuse(response, { retryAfter }) {
  refused++;
  response.writeHead(429, { 'content-type': 'application/json', ...(retryAfter && { 'retry-after': retryAfter }) });
  response.end(JSON.stringify({ error: { type: 'rate_limit_error', message: 'Too many requests at once.' } }));
}

async function streamDeltas(response, writer, { deltas, perSecond }, record) {
  const start = now();
  record.sentAt = [];
  for (let index = 0; index < deltas && record.closedAt === undefined; index++) {
    if (perSecond) await sleep(start + (index * 1000) / perSecond - now());
    record.sentAt.push(now());
    // At full speed the reply is buffered whole if need be; the pause lets the socket flush.
    response.write(writer.delta(deltaToken(index)));
    if (!perSecond && index % 200 === 199) await new Promise(setImmediate);
  }
}

async function answer(request, response, raw, arrivedAt) {
  const dialect = dialectFor(request.url);
  if (!dialect || request.method !== 'POST') {
    if (settings.dumpDir) console.error(`mock: nothing at ${request.method} ${request.url}`);
    response.writeHead(404).end();
    return;
  }
  if (settings.throttle && serving >= settings.throttle.capacity) {
    refuse(response, settings.throttle);
    return;
  }
  const id = nextId++;
  if (settings.dumpDir) writeFileSync(path.join(settings.dumpDir, `${settings.subject}-request-${id}.json`), raw);

  const body = JSON.parse(raw);
  const conversation = dialect.read(body);
  const { reply, ...position } = decide(conversation, subjectNamed(settings.subject).toolset, settings.project);
  const record = { ...position, arrivedAt, bytes: raw.length, tools: conversation.tools.length };
  log.push(record);
  response.on('close', () => (record.closedAt = now()));

  serving++;
  if (settings.latencyMs) await sleep(settings.latencyMs);
  serving--;
  const writer = dialect.writer(id, body.model);
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
  if (reply.deltas) {
    response.write(writer.begin());
    await streamDeltas(response, writer, reply, record);
    response.end(writer.end());
  } else {
    const start = writer.begin() + (reply.text === undefined ? '' : writer.delta(reply.text));
    response.end(start + (reply.calls ?? []).map(writer.call).join('') + writer.end());
  }
  record.answeredAt = now();
}

const server = createServer({ noDelay: true, keepAliveTimeout: 120_000 }, (request, response) => {
  const arrivedAt = now();
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () =>
    answer(request, response, Buffer.concat(chunks), arrivedAt).catch((error) => {
      console.error(`mock: ${error.message}`);
      if (!response.headersSent) response.writeHead(400);
      response.end();
    }),
  );
});

const COMMANDS = {
  configure(changes) {
    settings = { ...settings, ...changes };
    log = [];
    refused = 0;
    cpuAtStart = process.cpuUsage();
  },
  report() {
    const { user, system } = process.cpuUsage(cpuAtStart);
    return { requests: log, refused, cpuMs: (user + system) / 1000 };
  },
};

process.on('message', ({ command, argument }) => process.send(COMMANDS[command](argument) ?? {}));
process.on('disconnect', () => process.exit());
server.listen({ host: '127.0.0.1', port: 0, backlog: 2048 }, () => process.send(server.address().port));
