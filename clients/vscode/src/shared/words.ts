import type { Mode } from './wire';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function pathOf(agents: readonly string[]): string {
  return agents.join(' › ');
}

export const modes: Record<Mode, { label: string; detail: string }> = {
  'read-only': { label: 'Read only', detail: 'Changes nothing.' },
  ask: { label: 'Ask', detail: 'Asks before it changes a file, or runs a command that is not known to be harmless.' },
  edit: { label: 'Edit', detail: 'Changes files in the workspace freely, and asks about commands.' },
  auto: { label: 'Auto', detail: 'Changes files, and runs commands in the sandbox, without asking.' },
};
