// The chat's side of its line to the extension.
import { computed, signal } from '@preact/signals';
import type { ChatHost, ChatState } from '../shared/pages';
import { messageOf } from '../shared/words';
import { Bridge } from './bridge';

export const host = new Bridge<ChatHost>();
export const state = signal<ChatState>({ obstacle: { kind: 'connecting' }, choices: {}, detail: 'steps' });
export const detail = computed(() => state.value.detail);

/** Why the user's last action failed. */
export const problem = signal<string>();

/** Calls the extension, and shows a failure. It gives whether all went well. */
export async function attempt<Name extends keyof ChatHost>(
  name: Name,
  argument: Parameters<ChatHost[Name]>[0],
): Promise<boolean> {
  problem.value = undefined;
  try {
    await host.call(name, argument);
    return true;
  } catch (error) {
    problem.value = messageOf(error);
    return false;
  }
}

/** A handler that attempts this. */
export function doing<Name extends keyof ChatHost>(name: Name, argument: Parameters<ChatHost[Name]>[0]): () => void {
  return () => void attempt(name, argument);
}
