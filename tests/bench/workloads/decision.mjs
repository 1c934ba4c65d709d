// One permission decision. It is far shorter than a round trip, so it is found from differences; see README.md.
import { isNative } from '../harness/turns.mjs';
import { check } from '../lib/check.mjs';
import { median, range } from '../lib/numbers.mjs';
import { timed } from '../lib/time.mjs';
import { FILE_COUNT, fileName } from '../mock/markers.mjs';

const PATTERNS = { usual: 50, many: 1050 };
const PATHS = { few: 2, many: FILE_COUNT };

// The last match wins, so with the only one that matches first, each decision has to try them all.
function rules(count, matching, other) {
  const others = range(count - 1).map((index) => [other(index), ['allow', 'ask', 'deny'][index % 3]]);
  return { [matching]: 'allow', ...Object.fromEntries(others) };
}

// The rules are agents' own, so that one daemon can judge the same line under either set.
function writeAgent(workspace, name, commandPatterns) {
  const tools = {
    bash: rules(commandPatterns, 'build *', (index) => `tool${index} run *`),
    read: rules(PATTERNS.usual, 'src/*', (index) => `area${index}/*.txt`),
  };
  const text = `---\ndescription: Builds.\ntools: ${JSON.stringify(tools)}\n---\nBuild.\n`;
  workspace.write(`home/.config/subagentd/agents/${name}.md`, text);
}

/** A pattern of the agent's must allow `ruledParts` of the line. */
async function explainUs({ driver, workspace }, agent, command, ruledParts) {
  const params = { workspace: workspace.project, agent, tool: 'bash', input: { command } };
  const { ms, value } = await timed(() => driver.request('permission/explain', params));
  const allowed = value.parts.filter(({ decision, origin }) => decision === 'allow' && origin?.includes(`${agent}.md`));
  check(allowed.length === ruledParts, `patterns allowed ${allowed.length} of ${ruledParts} parts: ${value.reason}`);
  return ms * 1000;
}

// Plain words only: any other line goes to shfmt, whose time would drown the decisions'.
async function round(run) {
  const catUs = (paths) => explainUs(run, 'usual', `cat ${range(paths).map(fileName).join(' ')}`, paths);
  const buildUs = (agent) => explainUs(run, agent, 'build all', 1);
  const [fewUs, manyUs] = [await catUs(PATHS.few), await catUs(PATHS.many)];
  const [usualUs, crowdedUs] = [await buildUs('usual'), await buildUs('crowded')];
  return {
    roundTripUs: usualUs,
    pathUs: (manyUs - fewUs) / (PATHS.many - PATHS.few),
    commandUs: ((crowdedUs - usualUs) * PATTERNS.usual) / (PATTERNS.many - PATTERNS.usual),
  };
}

async function decisionCost(run) {
  writeAgent(run.workspace, 'usual', PATTERNS.usual);
  writeAgent(run.workspace, 'crowded', PATTERNS.many);
  await run.driver.openWithoutSession();
  const rounds = [];
  while (rounds.length < 100) rounds.push(await round(run));
  return Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, median(rounds.map((figures) => figures[name]))]));
}

export const cases = [{ name: 'decision', settings: { permission: {} }, measure: decisionCost, appliesTo: isNative }];
