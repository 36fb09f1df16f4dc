// Markdown, reStructuredText and man pages, reduced to paragraphs of plain text under headings.

export interface Paragraph {
  /** The nearest heading, or the term that the paragraph defines. */
  readonly heading: string;
  readonly lines: readonly string[];
  /** The number of the first line. */
  readonly line: number;
}

type MarkupLine = { readonly kind: 'heading' | 'text' | 'item'; readonly text: string } | { readonly kind: 'break' };

const BREAK: MarkupLine = { kind: 'break' };
const RULE = /^\s*([-=~^*#+"])\1{2,}\s*$/;

const isManPage = (file: string): boolean => /\.(3\w{0,3}|man)(\.in)?$/.test(file);
export const isManual = (file: string): boolean =>
  (isManPage(file) || /\.(md|markdown|rst)$|(^|\/)readme(\.txt)?$|(manual|reference|api)[^/]*\.txt$/i.test(file)) &&
  !/change|news|history|release|todo|contribut|licen[cs]e|conduct|(^|\/)(debian|contrib|tests?)\//i.test(file);

/** Without the marks of emphasis, code and cross-references. */
export function plain(text: string): string {
  return text
    .replace(/:(?:\w+:)+`[~!]?([^`]*)`/g, '$1')
    .replace(/\[([^\]]+)\]\([^)\s]*\)/g, '$1')
    .replace(/`+|\*\*(?=\w)|(?<=[\w.])\*\*|<\/?(code|b|i|em|tt)>/g, '')
    .replace(/[@\\](?:p|c|a|b|e|ref)\s+(?=[\w*-])/g, '')
    .replace(/(?<![\w%#@:])(?:::|[%#@])(?=[A-Za-z_])/g, '')
    .replace(/(?<=\w)\(\)/g, '')
    .replace(/[−–]/g, '-')
    .replace(/\s+/g, ' ')
    .trim();
}

function manLines(lines: readonly string[]): MarkupLine[] {
  const unescaped = (text: string): string =>
    text
      .replace(/\\f(\[\w*\]|\(..|.)|\\[&|^,/]/g, '')
      .replace(/\\\((dq|lq|rq)/g, '"')
      .replace(/\\\((em|en|mi)|\\-/g, '-')
      .replace(/\\[ ~]/g, ' ');
  let [isTerm, isCode] = [false, false];
  return lines.map((line): MarkupLine => {
    const [, macro, rest = line] = /^[.'](\S*)\s*(.*)/.exec(line) ?? [];
    if (macro === 'nf' || macro === 'EX' || macro === 'fi' || macro === 'EE') isCode = macro === 'nf' || macro === 'EX';
    if (macro === 'TP' || macro === 'TQ') isTerm = true;
    if (macro === 'SH' || macro === 'SS') return { kind: 'heading', text: unescaped(rest).replaceAll('"', '') };
    if (isCode || line.trim() === '' || (macro !== undefined && !/^([BIR]{1,2}|Fn|Fa|Dv|Ar|Va)$/.test(macro)))
      return BREAK;
    const parts = (rest.match(/"[^"]*"|\S+/g) ?? []).map((part) => part.replaceAll('"', ''));
    const text = unescaped(macro === undefined ? line : parts.join(/^[BIR]{2}$/.test(macro) ? '' : ' '));
    const kind = isTerm ? 'heading' : 'text';
    isTerm = false;
    return { kind, text };
  });
}

function lightLines(lines: readonly string[]): MarkupLine[] {
  let fence: string[] | undefined;
  return lines.map((line, index): MarkupLine => {
    if (/^\s*(```|~~~(?!~))/.test(line)) {
      const code = fence?.join(' ').trim();
      fence = fence ? undefined : [];
      // A block that holds one prototype introduces that function.
      return code && /^[\w\s*]+\([^;{}=]*\);?$/.test(code) && /\w[\s*]+\w+\s*\(/.test(code)
        ? { kind: 'heading', text: code }
        : BREAK;
    }
    if (fence?.push(line) || line.trim() === '' || RULE.test(line) || /^[\s|:-]+$/.test(line)) return BREAK;
    const title = /^#+\s+(.*)|^\s*\.\. (?:c:|cpp:)?(?:function|macro)::\s*(.*)/.exec(line);
    if (title || RULE.test(lines[index + 1] ?? '')) return { kind: 'heading', text: title?.[1] ?? title?.[2] ?? line };
    if (/^\s*\.\. |^\s{4,}.*[;{}]\s*$/.test(line)) return BREAK;
    if (/^\s*\|/.test(line))
      return { kind: 'item', text: line.replace(/^\s*\||\|\s*$/g, '').replace(/\s*\|\s*/g, ' - ') };
    const field = /^\s*:(param|returns?|retval)\s*([^:]*):(.*)/.exec(line);
    if (field) return { kind: 'item', text: `@${field[1]} ${field[2]?.split(/[\s*]+/).at(-1)} ${field[3]}` };
    const item = /^\s*(?:[-*+]|\d+\.)\s+(.*)/.exec(line);
    return item ? { kind: 'item', text: item[1] ?? '' } : { kind: 'text', text: line };
  });
}

export function paragraphsOf(file: string, text: string): Paragraph[] {
  const raw = text.replace(/^(\uFEFF|\xef\xbb\xbf)/, '').split(/\r?\n/);
  const paragraphs: { heading: string; lines: string[]; line: number }[] = [];
  let [heading, isOpen] = ['', false];
  (isManPage(file) ? manLines(raw) : lightLines(raw)).forEach((line, index) => {
    if (line.kind === 'heading') heading = plain(line.text);
    if (line.kind === 'text' && isOpen) paragraphs.at(-1)?.lines.push(line.text);
    else if (line.kind === 'text' || line.kind === 'item')
      paragraphs.push({ heading, lines: [line.text], line: index + 1 });
    isOpen = line.kind === 'text' || line.kind === 'item';
  });
  return paragraphs;
}
