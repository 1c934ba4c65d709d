import path from 'node:path';
import { parseArgs } from 'node:util';
import { check } from './lib/check.mjs';
import { HEADLINE_CASES } from './report/headline.mjs';
import { INTERFACES, PEERS } from './subjects/index.mjs';
import { CASES, WORKLOADS } from './workloads/index.mjs';

const namesOf = (items) => items.map(({ name }) => name);

export const USAGE = `Usage: scripts/bench [options]

  --interfaces A,B  all (the default), none, ${namesOf(INTERFACES).join(', ')}
  --peers A,B       none (the default), all, ${namesOf(PEERS).join(', ')}
  --work A,B        all (the default), headline, or any of these workloads and their cases:
${Object.entries(WORKLOADS).map(([name, { cases }]) => `${' '.repeat(22)}${name}: ${namesOf(cases).join(', ')}`).join('\n')}
  --runs N          measured runs of each case
  --timeout S       seconds allowed for one run (default 180)
  --json            prints JSON in place of Markdown
  --dump DIR        keeps all traffic, for debugging; it spoils the timings`;

const CASE_GROUPS = {
  headline: HEADLINE_CASES,
  ...Object.fromEntries(Object.entries(WORKLOADS).map(([name, { cases }]) => [name, namesOf(cases)])),
};

/** The items that a comma-separated list names, one by one or by group. */
function select(list, items, groups = {}) {
  const known = namesOf(items);
  const expansions = new Map(Object.entries({ all: known, none: [], ...groups }));
  const wanted = list.split(',').flatMap((name) => expansions.get(name) ?? name);
  for (const name of wanted) check(known.includes(name), `unknown name: "${name}"`);
  return items.filter(({ name }) => wanted.includes(name));
}

function count(text, option) {
  check(/^[1-9]\d*$/.test(text), `${option} takes a whole number, at least 1`);
  return Number(text);
}

/** Throws on bad usage. */
export function readOptions() {
  const { values } = parseArgs({
    options: {
      interfaces: { type: 'string', default: 'all' },
      peers: { type: 'string', default: 'none' },
      work: { type: 'string', default: 'all' },
      runs: { type: 'string' },
      timeout: { type: 'string', default: '180' },
      json: { type: 'boolean' },
      dump: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  const subjects = [...select(values.interfaces, INTERFACES), ...select(values.peers, PEERS)];
  const cases = select(values.work, CASES, CASE_GROUPS);
  check(subjects.length > 0 && cases.length > 0, 'there is nothing to measure');
  return {
    subjects,
    cases,
    runs: values.runs === undefined ? undefined : count(values.runs, '--runs'),
    timeoutMs: count(values.timeout, '--timeout') * 1000,
    json: values.json,
    dumpDir: values.dump && path.resolve(values.dump),
    help: values.help,
  };
}
