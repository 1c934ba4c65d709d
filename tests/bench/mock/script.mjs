// What the mock model says. It keeps no state: the last marker in a user message names the job,
// and the tool results since then say how far the job has come.
import { JOBS } from '../workloads/index.mjs';
import { lastMarker } from './markers.mjs';

/** Gives `{kind, step, reply}`. Requests without tools or a marker (titles, summaries) are of kind `side`. */
export function decide({ tools, items }, toolsetFor, project) {
  const at = items.findLastIndex(({ role, text }) => role === 'user' && lastMarker(text));
  if (at < 0 || tools.length === 0) return { kind: 'side', step: 0, reply: { text: 'Benchmark' } };
  const job = lastMarker(items[at].text);
  const since = items.slice(at + 1);
  const results = since.filter(({ role }) => role === 'tool');
  const reply = JOBS[job.kind](job, { since, results, project, toolset: toolsetFor(tools) });
  return { kind: job.kind, step: results.length, reply };
}
