// An agent searches its 2,000 documents: once to have them indexed, and then with nothing changed.
import { costOf, isOurs, settle, stepTimesMs, verifiedTurn } from '../harness/turns.mjs';
import { median, range } from '../lib/numbers.mjs';
import { doneToken, marker } from '../mock/markers.mjs';
import { sequence } from '../mock/sequence.mjs';
import { ready } from './ready.mjs';

const DOCUMENTS = 2000;
const SEARCHES = 11;

// A search names the topic and must bring the fact, so an echo of the query does not pass for a match.
const topic = (index) => `topic${index}x`;
const fact = (index) => `FACT-${index}-FOUND`;
const soughtAt = (step) => Math.floor((step * DOCUMENTS) / SEARCHES);

export const jobs = {
  consult: (_, { results, toolset }) =>
    results.length === 0
      ? { calls: [toolset.delegate(marker('lookup'), 0, { agent: 'librarian' })] }
      : { text: results[0].text.includes(doneToken(SEARCHES)) ? doneToken(SEARCHES) : results[0].text },

  lookup: (_, turn) =>
    sequence(turn, {
      steps: SEARCHES,
      call: (step) => turn.toolset.knowledge(topic(soughtAt(step))),
      expected: (step) => fact(soughtAt(step)),
    }),
};

function* files() {
  yield ['.subagentd/agents/librarian.md', '---\ndescription: Looks things up.\nknowledge: [library]\n---\nSearch.\n'];
  for (const index of range(DOCUMENTS)) {
    const filler = range(24).map((line) => `Invoices of kind ${index + line} are checked, approved and then paid within ${line} days.\n`);
    yield [`library/shelf${index % 40}/note${index}.md`, `# Note\n\nOn ${topic(index)}: ${fact(index)}\n\n${filler.join('')}`];
  }
}

async function knowledge(run) {
  run.workspace.remove('home/.local/share/subagentd'); // The index would outlive an earlier run.
  await settle(run);
  const { cpuMs, peakPssMiB } = await costOf(run, () => verifiedTurn(run, marker('consult'), SEARCHES));
  const [firstMs, ...later] = await stepTimesMs(run, 'lookup', SEARCHES);
  return { firstMs, laterMs: median(later), cpuMs, peakPssMiB };
}

export const cases = [{ name: 'knowledge', files, measure: knowledge, warmUp: ready, appliesTo: isOurs }];
