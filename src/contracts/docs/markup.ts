// Comments and manuals, reduced to paragraphs under headings. All are parsed as Markdown, into which reStructuredText and
// man pages are first put line for line.
import { createRequire } from 'node:module';
import type * as Markdown from 'mdast-util-from-markdown';
import type * as TableNodes from 'mdast-util-gfm-table';
import type * as TableSyntax from 'micromark-extension-gfm-table';

export interface Paragraph {
  /** The nearest heading, or the term that the paragraph defines. */
  readonly heading: string;
  readonly lines: readonly string[];
  /** The number of the first line. */
  readonly line: number;
}

type MarkdownNode = ReturnType<typeof Markdown.fromMarkdown>['children'][number];

const PROTOTYPE = /^[\w\s*]+[\s*]\w+\s*\([^;{}=]*\);?$/;
const OPENS_RESULTS = /([@\\]returns?\b[^@\\]*|\breturns?( \w+){0,4}:)$/i;

/** The parser takes a tenth of a second to load, which a process that reads no docs should not pay. */
const load = createRequire(import.meta.url);
const parse = (source: string): MarkdownNode[] =>
  (load('mdast-util-from-markdown') as typeof Markdown).fromMarkdown(source, {
    extensions: [
      (load('micromark-extension-gfm-table') as typeof TableSyntax).gfmTable(),
      // In docs, these marks more often are what they seem: indented prose, "> 0", "<p>" and "[in]: the key".
      { disable: { null: ['codeIndented', 'blockQuote', 'htmlFlow', 'definition'] } },
    ],
    mdastExtensions: [(load('mdast-util-gfm-table') as typeof TableNodes).gfmTableFromMarkdown()],
  }).children;

const isManPage = (file: string): boolean => /\.(3\w{0,3}|man)(\.in)?$/.test(file);
export const isManual = (file: string): boolean =>
  (isManPage(file) || /\.(md|markdown|rst)$|(^|\/)readme(\.txt)?$|(manual|reference|api)[^/]*\.txt$/i.test(file)) &&
  !/change|news|history|release|todo|contribut|licen[cs]e|conduct|(^|\/)(debian|contrib|tests?)\//i.test(file);

/** Without the marks of emphasis, code and cross-references. */
export function plain(text: string): string {
  return text
    .replace(/:(?:\w+:)+`[~!]?([^`]*)`/g, '$1')
    .replace(/\[([^\]]+)\]\([^)\s]*\)/g, '$1')
    .replace(/`+|(?<!\w)\*\*(?=\w)|(?<=[\w.])\*\*(?!\w)|<\/?(code|b|i|em|tt|p)>/gi, '')
    .replace(/[@\\](?:p|c|a|b|e|ref)\s+(?=[\w*-])/g, '')
    .replace(/(?<![\w%#@:])(?:::|[%#@])(?=[A-Za-z_])/g, '')
    .replace(/(?<=\w)\(\)/g, '')
    .replace(/[−–]/g, '-')
    .replace(/\s+/g, ' ')
    .trim();
}

function fromManPage(lines: readonly string[]): string[] {
  const unescaped = (text: string): string =>
    text
      .replace(/\\f(\[\w*\]|\(..|.)|\\[&|^,/]/g, '')
      .replace(/\\\((dq|lq|rq)/g, '"')
      .replace(/\\\((em|en|mi)|\\-/g, '-')
      .replace(/\\[ ~]/g, ' ');
  let [isTerm, isCode] = [false, false];
  return lines.map((line) => {
    const [, macro, rest = line] = /^[.'](\S*)\s*(.*)/.exec(line) ?? [];
    if (/^(nf|EX|fi|EE)$/.test(macro ?? '')) isCode = macro === 'nf' || macro === 'EX';
    isTerm ||= /^(TP|TQ|SH|SS)$/.test(macro ?? '');
    if (isCode || rest === '' || !/^([BIR]{0,2}|SH|SS|Fn|Fa|Dv|Ar|Va)$/.test(macro ?? '')) return '';
    const parts = (rest.match(/"[^"]*"|\S+/g) ?? []).map((part) => part.replaceAll('"', ''));
    const mark = isTerm ? '# ' : '';
    isTerm = false;
    return mark + unescaped(macro === undefined ? line : parts.join(/^[BIR]{2}$/.test(macro) ? '' : ' '));
  });
}

const fromRestructured = (line: string): string =>
  line
    .replace(/^\s*([~^*#+"])\1{2,}\s*$/, '---')
    .replace(/^\s*\.\. (c:|cpp:)?(function|macro)::/, '#')
    .replace(/^\s*:(param|returns?|retval)\b[^:]*?(\w*):/, '- @$1 $2');

/** The paragraphs of a manual, or of a comment in any other file. */
export function paragraphsOf(file: string, text: string): Paragraph[] {
  const raw = text
    .replace(/^(\uFEFF|\xef\xbb\xbf)/, '')
    .split(/\r?\n/)
    .map((line) => line.replaceAll('\r', ' '));
  const lines = isManPage(file) ? fromManPage(raw) : /\.(rst|txt)$/.test(file) ? raw.map(fromRestructured) : raw;
  const source = lines.map((line) => (/^\s*\.\. |^\s{4,}.*(\);|[{}])\s*$/.test(line) ? '' : line)).join('\n');
  const textOf = (first?: MarkdownNode, last = first): string =>
    source.slice(first?.position?.start.offset ?? 0, last?.position?.end.offset ?? 0);
  const paragraphs: Paragraph[] = [];
  let heading = '';
  const visit = (blocks: readonly MarkdownNode[], tag: string): void =>
    blocks.forEach((block, index) => {
      const inner = 'children' in block ? block.children : [];
      const add = (body: string): unknown =>
        paragraphs.push({ heading, lines: (tag + body).split('\n'), line: block.position?.start.line ?? 1 });
      // A block that holds one prototype introduces that function. A comment may underline its only sentence.
      if (block.type === 'code') heading = PROTOTYPE.test(block.value.trim()) ? block.value : heading;
      else if (block.type === 'heading' && isManual(file)) heading = plain(textOf(inner[0], inner.at(-1)));
      else if (block.type === 'heading' || block.type === 'paragraph') add(textOf(inner[0], inner.at(-1)));
      else if (block.type === 'tableRow')
        add(block.children.map(({ children }) => textOf(children[0], children.at(-1))).join(' - '));
      else
        visit(inner, block.type === 'list' ? (OPENS_RESULTS.test(textOf(blocks[index - 1])) ? '@return ' : '') : tag);
    });
  visit(parse(source), '');
  return paragraphs;
}
