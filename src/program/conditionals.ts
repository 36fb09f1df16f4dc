// The `#if` lines of a header, and which of them stand around a declaration.
import { withoutComments } from './c-source.js';

/** One arm of a conditional. Lines count from 1. */
export interface Branch {
  /** What must be true for it to be read, the failure of the arms before it included. */
  readonly conditions: readonly string[];
  readonly first: number;
  readonly last: number;
  /** The code of the conditional's other arms. */
  readonly others: string;
}

const negated = (condition: string): string =>
  /^!?(defined ?\(\w+\)|\w+)$/.test(condition) ? `!${condition}`.replace('!!', '') : `!(${condition})`;

function conditionOf(directive: string, rest: string): string {
  if (directive.endsWith('ndef')) return `!defined(${rest})`;
  return directive.endsWith('def') ? `defined(${rest})` : rest;
}

/** The outer ones come last. */
export function branchesIn(source: string): Branch[] {
  const lines = withoutComments(source).split('\n');
  const branches: Branch[] = [];
  const open: { condition: string | undefined; first: number }[][] = [];
  for (let at = 0; at < lines.length; at++) {
    let text = lines[at] ?? '';
    while (/\\\s*$/.test(text) && at + 1 < lines.length) text = `${text.trimEnd().slice(0, -1)} ${lines[++at]}`;
    const [, directive, rest = ''] = /^\s*#\s*((?:el)?if(?:n?def)?|else|endif)\b([^]*)/.exec(text) ?? [];
    if (directive === undefined) continue;
    const condition = directive === 'else' ? undefined : conditionOf(directive, rest.trim().replace(/\s+/g, ' '));
    if (directive.startsWith('if')) open.push([]);
    if (directive !== 'endif') open.at(-1)?.push({ condition, first: at + 1 });
    const arms = directive === 'endif' ? (open.pop() ?? []) : [];
    for (const [index, { condition: own, first }] of arms.entries()) {
      const last = arms[index + 1]?.first ?? at + 1;
      const conditions = [...arms.slice(0, index).map((each) => negated(each.condition ?? '1')), ...(own ? [own] : [])];
      const others = [...lines.slice(arms[0]?.first, first), ...lines.slice(last, at)].join('\n');
      branches.push({ conditions, first, last, others });
    }
  }
  return branches;
}

/** Those that decide whether `name`, declared on that line, is there at all. The outermost comes first. */
export function conditionsAround(branches: readonly Branch[], line: number, name: string): string[] {
  return branches
    .filter(({ first, last, others }) => first < line && line < last && !others.split(/\W+/).includes(name))
    .reverse()
    .flatMap(({ conditions }) => conditions);
}
