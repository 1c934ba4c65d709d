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

export const modes: Record<Mode, { label: string; description: string }> = {
  'read-only': { label: 'Read only', description: 'Changes nothing.' },
  ask: { label: 'Ask', description: 'Asks before a change, or a command that may do harm.' },
  edit: { label: 'Edit', description: 'Changes files in the workspace freely, and asks about commands.' },
  auto: { label: 'Auto', description: 'Changes files, and runs commands in the sandbox, without asking.' },
};
