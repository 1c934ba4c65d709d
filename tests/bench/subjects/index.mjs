// A subject is something to measure: one of subagentd's interfaces, or a peer.
//   name, version?
//   kind        'ours', 'peer', or 'floor' for the bare agent that is neither
//   Driver      speaks its protocol; see drivers/driver.mjs
//   prepare?()  installs or checks what it needs, while there is still a network
//   launch({workspace, origin, raiseLimits, settings})  writes its settings and gives {command, args, env}
//   toolset(tools)  runs in the mock, is given the tools of the request, and spells the subject's calls: `delegate`,
//               `read`, `bash`; `wait` if delegation returns at once; `answer` if a subagent ends with a tool call
//   skips?      the names of the cases that it cannot do
import { claude } from './claude.mjs';
import { codex } from './codex.mjs';
import { copilot } from './copilot.mjs';
import { floor } from './floor.mjs';
import { gemini } from './gemini.mjs';
import { opencode, opencodeNoSnapshot } from './opencode.mjs';
import { INTERFACES } from './subagentd.mjs';

export { INTERFACES };

export const PEERS = [floor, opencode, opencodeNoSnapshot, codex, claude, copilot, gemini];

export const subjectNamed = (wanted) => [...INTERFACES, ...PEERS].find(({ name }) => name === wanted);
