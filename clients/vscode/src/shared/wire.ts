// Short names for the protocol's types. `npm run lint` makes protocol.ts from protocol/openrpc.json.
import type { Protocol } from './protocol';

export type { Result, Usage } from './protocol';

export type Method = keyof Protocol['methods'];
export type Params<M extends Method> = Protocol['methods'][M]['params'];
export type Reply<M extends Method> = Protocol['methods'][M]['result'];

export type EventOf<Type extends keyof Protocol['events']> = Protocol['events'][Type];
export type SessionEvent = EventOf<keyof Protocol['events']>;

export type Agent = Reply<'agent/list'>['agents'][number];
export type Attachment = NonNullable<Params<'session/prompt'>['attachments']>[number];
export type Handoff = NonNullable<Reply<'session/wait'>['handoffs']>[number];
export type SessionInfo = Reply<'session/list'>['sessions'][number];
export type Mode = NonNullable<Params<'session/update'>['mode']>;
