import { visible } from './format';

const mostLines = 400;
const kinds: Record<string, string | undefined> = { '+': 'added', '-': 'removed', '@': 'place' };

/** A unified diff, less its header. */
export function Patch({ diff }: { diff: string }) {
  const lines = visible(diff).replace(/\n$/, '').split('\n');
  const body = lines.slice(
    Math.max(
      lines.findIndex((line) => line.startsWith('@@')),
      0,
    ),
  );
  return (
    <pre class="patch">
      {body.slice(0, mostLines).map((line, index) => (
        <div key={index} class={kinds[line.charAt(0)]}>
          {line}
        </div>
      ))}
      {body.length > mostLines && <div class="place">{body.length - mostLines} more lines are in the diff view.</div>}
    </pre>
  );
}
