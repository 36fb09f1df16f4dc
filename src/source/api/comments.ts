import { commentsIn, lineFinder, type Span, withoutComments } from '../../program/c-source.js';
import { words } from '../../program/words.js';
import { sum } from '../../program/lists.js';

export interface Declared {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

export interface Attached {
  readonly text: string;
  readonly line: number;
  readonly shared?: boolean;
}

function clean(comment: string): string {
  const body = comment.startsWith('//')
    ? comment.replace(/^[ \t]*\/\/[/!]?<?/gm, '')
    : comment.replace(/^\/\*[*!]*<?|\*+\/$/g, '').replace(/^[ \t]*\*+(?=\s|$)/gm, '');
  return Buffer.from(body, 'latin1')
    .toString('utf8')
    .split('\n')
    .map((line) => line.trim())
    .join('\n')
    .trim();
}

const LICENCE = /\b(copyright (\(c\)|©|\d)|(no|without( any)?) warranty|SPDX-License|redistribution and use)/i;
const GROUPING = /^[@\\]([{}]|name|defgroup|addtogroup|section|file)(?!\w|:)/;
const TITLE =
  /^((?!(an?|the|all|of|to|get|set|return|register|\w*[^s\W]s)\b)[\w/+-]+ ){0,3}(prototypes|declarations|definitions|functions|routines|methods|macros|operations|utilities|helpers|accessors|api|interface)(\W*$| (for|of) )/i;

/** A title over a run of declarations, or a licence, describes none of them. */
function isHeading(comment: string): boolean {
  const title = comment
    .replace(/[-=*#~_/+]{3,}/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
  const isRuled = /[-=*#~+]{4,}/.test(comment) && !/[a-z]\.|[@\\]/.test(title);
  const isShort = title.split(' ').length <= 6;
  return LICENCE.test(title) || GROUPING.test(title) || (isShort && (isRuled || TITLE.test(title)));
}

const breaks = (gap: string): number => gap.split('\n').length - 1;

/** Gives declarations their comments. Compilers assume that a comment comes first, but some headers put it after. */
export class Comments {
  private readonly comments: readonly Span[];
  private readonly code: string;
  private readonly lineAt: (offset: number) => number;

  constructor(source: string) {
    this.comments = commentsIn(source);
    this.code = withoutComments(source);
    this.lineAt = lineFinder(source);
  }

  private startsLine({ start }: Span): boolean {
    return this.code.slice(this.code.lastIndexOf('\n', start) + 1, start).trim() === '';
  }

  /** The run of comments over `start`, across at most `blanks` blank lines and any export macro. */
  private above(start: number, blanks: number): Span[] {
    const run: Span[] = [];
    let edge = start;
    for (let index = this.comments.findLastIndex(({ end }) => end <= start); index >= 0; index--) {
      const comment = this.comments[index];
      const gap = this.code.slice(comment?.end, edge);
      const isNear =
        run.length === 0
          ? /^[\w\s*()]*$/.test(gap) && (gap.match(/\n[ \t\r]*(?=\n)/g) ?? []).length <= blanks
          : /^\s*$/.test(gap) && breaks(gap) <= 1;
      if (!comment || !isNear || !this.startsLine(comment)) break;
      run.unshift(comment);
      edge = comment.start;
    }
    return run;
  }

  /** The comment that follows `end`, exactly `lines` lines further down. */
  private below(end: number, lines: number): Span[] {
    const comment = this.comments.find(({ start }) => start >= end);
    const gap = this.code.slice(end, comment?.start);
    return comment && /^[^;\n]*;?\s*$/.test(gap) && breaks(gap) === lines ? [comment] : [];
  }

  private attached(run: readonly Span[]): Attached | undefined {
    const text = run.map((comment) => clean(comment.text)).join('\n');
    return run[0] && /[a-z]/i.test(text) ? { text, line: this.lineAt(run[0].start) } : undefined;
  }

  /** For a field or a macro: the comment on its line, or else the one over it. */
  beside({ start, end }: Omit<Declared, 'name'>): string {
    return (this.attached(this.below(end, 0)) ?? this.attached(this.above(start, 0)))?.text ?? '';
  }

  /** For a type or a run of constants: the comment over it, or else the one under it. */
  around({ start, end }: Omit<Declared, 'name'>, blanks = 0): string {
    return (
      (this.attached(this.above(this.code.lastIndexOf('\n', start) + 1, blanks)) ?? this.attached(this.below(end, 1)))
        ?.text ?? ''
    );
  }

  /** The last comment between two offsets that stands on its own line and says who may use what follows. */
  section(from: number, to: number): string {
    const saysWho = (comment: Span): boolean =>
      this.startsLine(comment) &&
      /\b(private|internal|public|read.only)\b/i.test(comment.text) &&
      words(comment.text).length <= 10;
    return clean(
      this.comments.findLast((comment) => comment.start > from && comment.end <= to && saysWho(comment))?.text ?? '',
    );
  }

  /** A comment that opens with a prototype documents that function, wherever it is declared. */
  withPrototype(name: string): Attached | undefined {
    if (!/^\w+$/.test(name)) return undefined;
    const prototype = new RegExp(`^[\\w *]+[ *]${name}\\s*(\\w+\\s*)?\\([^;]*\\);\\s*\\n`);
    const comment = this.comments.find(({ text }) => text.includes(name) && prototype.test(clean(text)));
    const found = comment && this.attached([comment]);
    return found && { ...found, text: found.text.replace(prototype, '').trim() };
  }

  /** One entry for each of a file's functions, which come in the order of the file. */
  ofFunctions(declared: readonly Declared[]): (Attached | undefined)[] {
    // Where a macro wraps the parameter list, the compiler ends the declaration at the macro's name.
    const functions = declared.map((each) => ({
      ...each,
      end: each.end + (/^[^;{}#]*(?=;)/.exec(this.code.slice(each.end))?.[0].length ?? 0),
    }));
    const touching = functions.map(
      ({ start, end }) => Number(this.below(end, 1).length > 0) - Number(this.above(start, 0).length > 0),
    );
    const comesAfter = sum(touching) > 0;
    const runs = functions.map(({ start, end }) => [
      ...(comesAfter ? this.below(end, 1) : this.above(start, 1)),
      ...this.below(end, 0),
    ]);

    // Between two declarations, a comment that opens with the name of the one above still belongs to it.
    functions.forEach(({ name, end }, index) => {
      const [comment] = this.below(end, 1);
      const next = runs[index + 1];
      const [opening = ''] = words(clean(comment?.text ?? ''));
      const namesThis = words(name).at(-1) === opening && !words(functions[index + 1]?.name ?? '').includes(opening);
      if (comment && next?.[0] === comment && next.length > 1 && namesThis) runs[index]?.push(...next.splice(0, 1));
    });

    const docs = runs.map((run) => this.attached(run.filter(({ text }) => !isHeading(clean(text)))));
    const order = functions.map((_, index) => index);
    for (const index of comesAfter ? order.reverse() : order) {
      const [upper, lower] = comesAfter ? [index, index + 1] : [index - 1, index];
      const neighbour = docs[comesAfter ? lower : upper];
      const adjoins = /^[^;]*;[ \t\r]*\n[^\n#]*$/.test(this.code.slice(functions[upper]?.end, functions[lower]?.start));
      if (!docs[index] && neighbour && adjoins) docs[index] = { ...neighbour, shared: true };
    }
    return functions.map(({ name }, index) => this.withPrototype(name) ?? docs[index]);
  }
}
