// Syntax highlighting of C, done when the report is written.
import { html, Markup, visible } from './markup.js';

/** Gives each line of C text as markup that is whole by itself. */
export type Highlighter = (text: string) => Markup[];

/** The grammar takes quadratic time on some long lines, which only generated code has. */
const LONGEST_HIGHLIGHTED_LINE = 2000;

/** A comment or a macro may span lines, so each line closes the spans that are open and the next reopens them. */
function balanced(lines: readonly string[]): Markup[] {
  const open: string[] = [];
  return lines.map((line) => {
    const reopened = open.join('');
    for (const [tag] of line.matchAll(/<[^>]*>/g)) {
      if (tag === '</span>') open.pop();
      else open.push(tag);
    }
    return new Markup(reopened + line + '</span>'.repeat(open.length));
  });
}

export async function loadHighlighter(): Promise<Highlighter> {
  const [{ default: core }, { default: c }] = await Promise.all([
    import('highlight.js/lib/core'),
    import('highlight.js/lib/languages/c'),
  ]);
  const highlighter = core.newInstance();
  highlighter.configure({ classPrefix: 'c-' });
  highlighter.registerLanguage('c', c);
  return (text) => {
    // These are the line ends that the compiler counts.
    const lines = visible(text).split(/\r\n?|\n/);
    if (lines.at(-1) === '') lines.pop();
    const isLong = (line = ''): boolean => line.length > LONGEST_HIGHLIGHTED_LINE;
    const short = lines.map((line) => (isLong(line) ? '' : line)).join('\n');
    const marked = balanced(highlighter.highlight(short, { language: 'c', ignoreIllegals: true }).value.split('\n'));
    return lines.map((line, index) => (isLong(line) ? undefined : marked[index]) ?? html`${line}`);
  };
}

export function codeBlock(highlight: Highlighter, text: string): Markup {
  const lines = highlight(text).map((line, index) => [index > 0 && '\n', line]);
  return html`<pre class="code" tabindex="0"><code>${lines}</code></pre>`;
}
