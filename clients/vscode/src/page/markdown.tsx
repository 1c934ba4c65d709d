// A model's text. Three things keep it text: the parser passes no HTML, the sanitiser allows only these tags and
// links, and the page's policy lets no script run and nothing load.
import { type ReadonlySignal, useComputed } from '@preact/signals';
import purifier from 'dompurify';
import highlighter from 'highlight.js/lib/common';
import markdownIt, { type Token } from 'markdown-it';
import { useMemo } from 'preact/hooks';
import { attempt } from './host';

const longestHighlighted = 20_000;
const webAddress = /^(?:https?:\/\/|mailto:)/i;
const pathOrWebAddress = /^(?:https?:\/\/|mailto:|[^:]*$)/i;

const allowed = {
  ALLOWED_TAGS:
    'a blockquote br button code div em h1 h2 h3 h4 h5 h6 hr li ol p pre s span strong table tbody td th thead tr ul'.split(
      ' ',
    ),
  ALLOWED_ATTR: ['class', 'href', 'start', 'title', 'tabindex'],
  ALLOWED_URI_REGEXP: pathOrWebAddress,
};

const parser = markdownIt({ html: false, linkify: true }).disable('image');
parser.linkify.set({ fuzzyLink: false }); // main.py is a file, and not a site in Paraguay.
parser.validateLink = (address) => pathOrWebAddress.test(address);
parser.renderer.rules.fence = (tokens, index) => {
  const { content = '', info = '' } = tokens[index] ?? {};
  const [language = ''] = info.trim().split(/\s/);
  const canHighlight = content.length <= longestHighlighted && highlighter.getLanguage(language);
  const code = canHighlight ? highlighter.highlight(content, { language }).value : parser.utils.escapeHtml(content);
  return `<div class="code"><button class="quiet codicon codicon-copy" title="Copy"></button><pre><code>${code}</code></pre></div>`;
};

/** The top-level blocks, each with a key that changes only if it does. A growing text then redraws just its last. */
function blocksOf(text: string): { tokens: Token[]; key: string }[] {
  const blocks = [];
  let tokens: Token[] = [];
  for (const token of parser.parse(text, {})) {
    tokens.push(token);
    if (token.level > 0 || token.nesting > 0) continue;
    blocks.push({
      tokens,
      key: tokens.map((each) => `${each.tag}${each.info}${each.content}${each.children?.length ?? ''}`).join('\0'),
    });
    tokens = [];
  }
  return blocks;
}

function Block({ tokens, version }: { tokens: Token[]; version: string }) {
  const html = useMemo(() => purifier.sanitize(parser.renderer.render(tokens, parser.options, {}), allowed), [version]);
  return <div dangerouslySetInnerHTML={{ __html: html }} />;
}

function follow(click: MouseEvent): void {
  const target = click.target as Element;
  const code = target.closest('button')?.nextElementSibling?.textContent;
  if (code) void attempt('copy', code);

  // The editor itself opens a web address, and asks first unless the user trusts its site.
  const address = target.closest('a')?.getAttribute('href');
  if (!address || webAddress.test(address)) return;
  click.preventDefault();
  click.stopPropagation();
  const [path = '', place = ''] = parser.normalizeLinkText(address).split('#');
  const line = /^L?([1-9]\d*)/.exec(place)?.[1];
  if (path) void attempt('open', { path, line: line === undefined ? undefined : Number(line) });
}

export function Markdown({ text }: { text: ReadonlySignal<string> }) {
  const blocks = useComputed(() => blocksOf(text.value)).value;
  return (
    <div class="markdown" onClick={follow}>
      {blocks.map(({ tokens, key }, index) => (
        <Block key={index} tokens={tokens} version={key} />
      ))}
    </div>
  );
}
