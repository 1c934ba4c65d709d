// How many requests a second the mock answers when its client does next to nothing.
import { once } from 'node:events';
import { request } from 'node:http';
import { isIsolated, rerunIsolated } from '../harness/isolate.mjs';
import { check } from '../lib/check.mjs';
import { range } from '../lib/numbers.mjs';
import { now } from '../lib/time.mjs';
import { formatFigures, summarize } from '../report/figures.mjs';
import { startMock } from './handle.mjs';
import { marker } from './markers.mjs';

const CLIENTS = 64;
const REQUESTS_EACH = 50;
const RUNS = 5;

if (!isIsolated()) process.exit(rerunIsolated());
const mock = await startMock();

async function client(body) {
  for (let sent = 0; sent < REQUESTS_EACH; sent++) {
    const [response] = await once(request(`${mock.origin}/v1/chat/completions`, { method: 'POST' }).end(body), 'response');
    await once(response.resume(), 'end');
  }
}

async function measure(kilobytes) {
  const messages = [{ role: 'system', content: 'x'.repeat(kilobytes * 1000) }, { role: 'user', content: marker('reader', { id: 0 }) }];
  const body = Buffer.from(JSON.stringify({ model: 'mock', messages, tools: [{ function: { name: 'read' } }] }));
  await mock.configure({ subject: 'floor', project: '.' });
  const startedAt = now();
  await Promise.all(range(CLIENTS).map(() => client(body)));
  const seconds = (now() - startedAt) / 1000;
  const { requests, cpuMs } = await mock.report();
  check(requests.length === CLIENTS * REQUESTS_EACH, 'requests were lost');
  return { requestsPerSecond: requests.length / seconds, cpuMsPerRequest: cpuMs / requests.length };
}

for (const kilobytes of [5, 50]) {
  await measure(kilobytes); // A warm-up.
  const runs = [];
  while (runs.length < RUNS) runs.push(await measure(kilobytes));
  console.log(`${kilobytes} kB requests: ${formatFigures(summarize(runs))}`);
}
mock.stop();
