// Reads the attributes `access`, `counted_by` and `sized_by` from the text of a declaration. clang drops the first and
// refuses the others on a parameter, so a header hides them from it behind macros that expand to nothing.
import { join } from 'node:path';
import { argumentsAt, bareCode, withoutComments } from '../../program/c-source.js';
import type { StatedBuffer } from '../../program/code-facts.js';
import { isHeader } from '../../program/language.js';
import type { Library } from '../../build/library.js';
import { readBytes } from '../../system/files.js';
import type { ProjectCursors } from '../index/project-cursors.js';
import type { Cursor } from '../libclang.js';

interface AttributeMacro {
  readonly params: readonly string[];
  readonly body: string;
}

const KEYWORD = /access|read_only|write_only|read_write|counted_by|sized_by/i;
const DEFINITION = /^[ \t]*#[ \t]*define[ \t]+(\w+)(?:\(([^)\n]*)\))?((?:.*\\\r?\n)*.*)/gm;
/** Also in the form that glibc's macro takes: `__attr_access((__write_only__, 1, 2))`. */
const ACCESS = /access\w*[\s(]+_*(read_only|write_only|read_write|none)_*\s*,\s*(\d+)(?:\s*,\s*(\d+))?/gi;
const COUNT = /(counted|sized)_by(_or_null)?_*\s*\(/i;
const DIRECTIONS: Readonly<Record<string, StatedBuffer['direction']>> = {
  read_only: 'in',
  write_only: 'out',
  read_write: 'both',
};
const MOST_NESTED = 4;

/** A size names a parameter by its position, since two declarations may name it differently. */
const positionName = (position: number): string => `$${position}`;

export class StatedBufferReader {
  /** The macros that may lead to one of the attributes, on whichever side of an `#if` they stand. */
  private readonly macros = new Map<string, AttributeMacro>();
  private readonly codes = new Map<string, string>();

  constructor(
    private readonly cursors: ProjectCursors,
    { root, files }: Library,
  ) {
    const texts = files.filter(isHeader).map((file) => readBytes(join(root, file)));
    for (const text of texts.filter((each) => KEYWORD.test(each)))
      for (const [, name = '', params, body = ''] of withoutComments(text).matchAll(DEFINITION))
        if (KEYWORD.test(body))
          this.macros.set(name, { params: params?.split(',').map((each) => each.trim()) ?? [], body });
  }

  private expanded(text: string, depth = 0): string {
    const use = [...text.matchAll(/\b(\w+)(\s*\()?/g)].find(([, name = '']) => this.macros.has(name));
    const macro = this.macros.get(use?.[1] ?? '');
    if (!use || !macro || depth > MOST_NESTED) return text;
    const call = macro.params.length > 0 && use[2] ? argumentsAt(text, use.index + use[0].length - 1) : undefined;
    const { args = [], end = use.index + (use[1]?.length ?? 0) } = call ?? {};
    const body = macro.body
      .replace(/\w+/g, (word) =>
        word === '__VA_ARGS__'
          ? args.slice(macro.params.length - 1).join()
          : (args[macro.params.indexOf(word)] ?? word),
      )
      .replace(/\s*##\s*|\\\r?\n/g, '');
    return text.slice(0, use.index) + this.expanded(body, depth + 1) + this.expanded(text.slice(end), depth);
  }

  /** The whole declaration and each of its parameters as they are written. Its extent would leave out empty macros. */
  private written(cursor: Cursor): { whole: string; params: string[] } | undefined {
    const { file, offset } = this.cursors.clang.where(cursor);
    const path = this.cursors.pathOf(file);
    if (path === undefined) return undefined;
    const code = this.codes.get(path) ?? bareCode(this.cursors.textOf(path).code);
    this.codes.set(path, code);
    const start = Math.max(...[';', '{', '}'].map((mark) => code.lastIndexOf(mark, offset))) + 1;
    const end = offset + code.slice(offset).search(/[;{]|$/);
    return { whole: code.slice(start, end), params: argumentsAt(code, code.indexOf('(', offset))?.args ?? [] };
  }

  /** By position. `first` is that of the first written parameter, which is 1 in a method. */
  read(cursor: Cursor, first: number): Map<number, StatedBuffer> {
    const { clang } = this.cursors;
    const stated = new Map<number, StatedBuffer>();
    const state = (position: number, more: StatedBuffer): unknown =>
      stated.set(position, { ...stated.get(position), ...more });
    for (const declaration of [cursor, clang.firstDeclaration(cursor)]) {
      const { whole = '', params = [] } = this.written(declaration) ?? {};
      const text = this.expanded(whole);
      if (!KEYWORD.test(text)) continue;
      // The attribute counts from 1, and counts a method's object.
      for (const [, mode = '', pointer, count] of text.matchAll(ACCESS)) {
        const size = count === undefined ? undefined : positionName(Number(count) - 1);
        state(Number(pointer) - 1, { direction: DIRECTIONS[mode.toLowerCase()], ...(size && { size }) });
      }
      const names = clang.parameters(declaration).map((param) => clang.name(param));
      for (const [at, param] of params.length === names.length ? params.entries() : []) {
        const own = this.expanded(param);
        const found = COUNT.exec(own);
        const size = found && argumentsAt(own, found.index + found[0].length - 1)?.args[0];
        if (!found || !size) continue;
        state(at + first, {
          size: size.replace(/\w+/g, (word) =>
            names.includes(word) ? positionName(names.indexOf(word) + first) : word,
          ),
          isInBytes: found[1]?.toLowerCase() === 'sized',
          mayBeNull: found[2] !== undefined,
        });
      }
    }
    return stated;
  }
}
