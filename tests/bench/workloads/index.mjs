// A workload is a module that exports `cases`, and `jobs` if it teaches the mock new ones. README.md describes both.
import * as cancel from './cancel.mjs';
import * as catalog from './catalog.mjs';
import * as command from './command.mjs';
import * as decision from './decision.mjs';
import * as edits from './edits.mjs';
import * as fanout from './fanout.mjs';
import * as history from './history.mjs';
import * as idle from './idle.mjs';
import * as knowledge from './knowledge.mjs';
import * as largeFile from './large-file.mjs';
import * as limit from './limit.mjs';
import * as liveSessions from './live-sessions.mjs';
import * as loop from './loop.mjs';
import * as nested from './nested.mjs';
import * as prompt from './prompt.mjs';
import * as ready from './ready.mjs';
import * as search from './search.mjs';
import * as stream from './stream.mjs';
import * as subscribe from './subscribe.mjs';
import * as throttled from './throttled.mjs';
import * as worktrees from './worktrees.mjs';

export const WORKLOADS = {
  ready,
  idle,
  prompt,
  fanout,
  loop,
  stream,
  cancel,
  limit,
  'live-sessions': liveSessions,
  nested,
  'large-file': largeFile,
  search,
  subscribe,
  catalog,
  command,
  decision,
  throttled,
  edits,
  worktrees,
  knowledge,
  history,
};

export const CASES = Object.values(WORKLOADS).flatMap(({ cases }) => cases);

export const JOBS = Object.assign({}, ...Object.values(WORKLOADS).map(({ jobs }) => jobs));
