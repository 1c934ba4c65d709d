import type { Result, Usage } from '../shared/wire';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export function duration(ms: number): string {
  const seconds = Math.floor(Math.max(ms, 0) / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** Time, tokens, and the cost where it is known. */
export function spending(ms: number, usage?: Usage): string {
  const parts = [ms < 1000 ? '<1s' : duration(ms)];
  if (usage) parts.push(`${compact.format(usage.inputTokens + usage.outputTokens)} tokens`);
  if (usage?.costUsd !== undefined) parts.push(`$${usage.costUsd.toFixed(usage.costUsd < 0.1 ? 4 : 2)}`);
  return parts.join(' · ');
}

export const endings: Record<Result['status'], { word: string; icon: string }> = {
  completed: { word: 'Done', icon: 'check' },
  cancelled: { word: 'Stopped', icon: 'circle-slash' },
  failed: { word: 'Failed', icon: 'error' },
  limit_reached: { word: 'Reached a limit', icon: 'warning' },
  interrupted: { word: 'Interrupted', icon: 'warning' },
};

/** Spells out the characters that would hide or reorder what the user is about to judge. */
export function visible(text: string): string {
  return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\u2028\u2029]/gu, (character) => {
    return `‹U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}›`;
  });
}
