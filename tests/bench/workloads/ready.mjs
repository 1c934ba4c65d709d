// From nothing running to a session, to the first model request, and to the end of a trivial turn.
import { requestsOf, trivialTurn } from '../harness/turns.mjs';
import { now } from '../lib/time.mjs';
import { doneToken } from '../mock/markers.mjs';

export const jobs = { hello: () => ({ text: doneToken(0) }) };

export async function ready(run) {
  const startedAt = now();
  await run.driver.open();
  const sessionAt = now();
  const endedAt = await trivialTurn(run);
  const [first] = await requestsOf(run, 'hello');
  return {
    sessionMs: run.subject.Driver.interactive ? sessionAt - startedAt : undefined,
    firstRequestMs: first.arrivedAt - startedAt,
    firstTurnMs: endedAt - startedAt,
  };
}

export const cases = [{ name: 'ready', runs: 5, measure: ready }];
