// The size of the first request of the main agent and of a subagent.
import { requestsOf } from '../harness/turns.mjs';
import { readersTurn } from './fanout.mjs';

async function promptSize(run) {
  await run.driver.open();
  await readersTurn(run, 1);
  const [main] = await requestsOf(run, 'fanout');
  const [subagent] = await requestsOf(run, 'reader');
  return {
    mainBytes: main.bytes,
    mainTools: main.tools,
    subagentBytes: subagent.bytes,
    subagentTools: subagent.tools,
    sideRequests: (await requestsOf(run, 'side')).length,
  };
}

export const cases = [{ name: 'prompt', measure: promptSize }];
