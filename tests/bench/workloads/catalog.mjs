// What 1,000 agent files cost: to list them, and at each prompt, which must notice any that changed.
import { isNative, requestsOf } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { median, range } from '../lib/numbers.mjs';
import { now, timed } from '../lib/time.mjs';
import { doneToken, marker } from '../mock/markers.mjs';

const AGENTS = 1000;
const REPEATS = 20;

const DIALECTS = [
  { folder: '.subagentd/agents', ending: '.md', tools: 'tools: {read: true, grep: true, bash: {"git diff *": allow}}' },
  { folder: '.claude/agents', ending: '.md', tools: 'tools: Read, Grep, Glob' },
  { folder: '.github/agents', ending: '.agent.md', tools: "tools: ['read', 'search']" },
  { folder: '.opencode/agents', ending: '.md', tools: 'mode: subagent\ntools:\n  write: false\n  edit: false' },
  { folder: '.gemini/agents', ending: '.md', tools: 'tools:\n  - read_file\n  - glob' },
];

function agentFile(index) {
  const { folder, ending, tools } = DIALECTS[index % DIALECTS.length];
  const name = `expert-${index}`;
  const description = `Reviews module ${index}. Use it for any question about that module's design or tests.`;
  const prompt = range(64).map((line) => `${line + 1}. Read the code of module ${index} with care, and report what you find in it.\n`);
  return [`${folder}/${name}${ending}`, `---\nname: ${name}\ndescription: ${description}\n${tools}\n---\n${prompt.join('')}`];
}

async function listMs({ driver, workspace }) {
  const { ms, value } = await timed(() => driver.request('agent/list', { workspace: workspace.project }));
  const listed = value.agents.filter(({ scope }) => scope === 'project');
  check(listed.length === AGENTS, `${listed.length} agents were listed, not ${AGENTS}`);
  check(new Set(listed.map(({ dialect }) => dialect)).size === DIALECTS.length, 'a dialect is missing');
  return ms;
}

/** From a new session's prompt to its first model request: `{ms, bytes}`. */
async function firstRequest(run, folder) {
  const { driver } = run;
  const { sessionId } = await driver.request('session/create', { workspace: folder });
  const promptedAt = now();
  const { turnId } = await driver.request('session/prompt', { sessionId, prompt: marker('hello') });
  const { text } = await driver.request('session/wait', { sessionId, turnId });
  check(text === doneToken(0), `the turn gave ${JSON.stringify(text)}`);
  const { arrivedAt, bytes } = (await requestsOf(run, 'hello')).at(-1);
  return { ms: arrivedAt - promptedAt, bytes };
}

async function catalog(run) {
  await run.driver.openWithoutSession();
  const coldListMs = await listMs(run);
  const [lists, crowded, bare] = [[], [], []];
  while (lists.length < REPEATS) lists.push(await listMs(run));
  // In turns, so that a change in the machine's load falls on both alike.
  while (bare.length < REPEATS) {
    crowded.push(await firstRequest(run, run.workspace.project));
    bare.push(await firstRequest(run, run.workspace.folder('bare')));
  }
  const addedBytes = crowded[0].bytes - bare[0].bytes;
  check(addedBytes > AGENTS, 'the model was not told of the agents');
  const [promptMs, barePromptMs] = [crowded, bare].map((requests) => median(requests.map(({ ms }) => ms)));
  return { coldListMs, unchangedListMs: median(lists), promptMs, barePromptMs, promptAddedMs: promptMs - barePromptMs, addedBytes };
}

export const cases = [{ name: 'catalog', files: () => range(AGENTS).map(agentFile), measure: catalog, appliesTo: isNative }];
