// The declarations that methods mention, each shortened to what a prompt needs of it.
import type { ProjectCursors } from './project-cursors.js';
import type { IndexedDeclaration } from './facts.js';
import { accessOf, bodyOf, kindOf, plainName } from '../cursors.js';
import { CLASSES, CursorKind, FUNCTIONS } from '../kinds.js';
import type { Cursor } from '../libclang.js';

const REFERENCES = [
  ...[CursorKind.typeReference, CursorKind.templateReference, CursorKind.memberReference],
  ...[CursorKind.nameUse, CursorKind.memberUse, CursorKind.call],
];
const SHOWN = [CursorKind.enum, CursorKind.typedef, CursorKind.alias, CursorKind.variable, CursorKind.field];
const LONGEST = 1200;

const squeezed = (code: string): string =>
  code
    .replace(/^[ \t]*#.*/gm, '')
    .replace(/\s+/g, ' ')
    .replace(/\( /g, '(')
    .replace(/ \)/g, ')')
    .trim();

export class Declarations {
  readonly all: Record<string, IndexedDeclaration> = {};

  constructor(private readonly cursors: ProjectCursors) {}

  /** What a node refers to, if that is declared in the project and outside any function. */
  target(node: Cursor): { cursor: Cursor; key: string } | undefined {
    if (!REFERENCES.includes(node.kind)) return undefined;
    const { clang } = this.cursors;
    const found = clang.referenced(node);
    const cursor = found.kind === CursorKind.enumConstant ? clang.parent(found) : found;
    if (![...CLASSES, ...FUNCTIONS, ...SHOWN].includes(cursor.kind) || FUNCTIONS.includes(clang.parent(cursor).kind))
      return undefined;
    const key = this.add(cursor);
    return key === undefined ? undefined : { cursor, key };
  }

  private mentionedBy(cursor: Cursor): string[] {
    return this.cursors.clang
      .children(cursor)
      .filter(({ kind }) => kind !== CursorKind.block && kind !== CursorKind.try)
      .flatMap((child) => [...[this.target(child)?.key ?? []].flat(), ...this.mentionedBy(child)]);
  }

  /** Up to its body, and without a constructor's initialisers. */
  private headOf(cursor: Cursor): string {
    const { cursors } = this;
    const extent = cursors.extentOf(cursor);
    if (!extent) return '';
    const body = FUNCTIONS.includes(cursor.kind) ? bodyOf(cursors.clang, cursor) : undefined;
    const code = cursors
      .textOf(extent.file)
      .code.slice(extent.start, body ? cursors.clang.extent(body).start : extent.end);
    const head = squeezed(CLASSES.includes(cursor.kind) ? (code.split('{')[0] ?? '') : code);
    const short = body ? head.replace(/(\)[\w\s]*?)\s*:(?!:).*/, '$1') : head;
    return short.length > LONGEST ? `${short.slice(0, LONGEST)} ...` : short;
  }

  private outline(cursor: Cursor, members: readonly Cursor[]): string {
    let section = cursor.kind === CursorKind.struct || cursor.kind === CursorKind.union ? 'public' : '';
    const lines = members.flatMap((member) => {
      const [before, access] = [section, accessOf(this.cursors.clang, member)];
      section = access;
      return [...(access === before ? [] : [` ${access}:`]), `  ${this.headOf(member)};`];
    });
    return [`${this.headOf(cursor)} {`, ...new Set(lines), '};'].join('\n');
  }

  private describeClass(cursor: Cursor): Pick<IndexedDeclaration, 'text' | 'brief' | 'uses'> {
    const { clang } = this.cursors;
    if (!clang.isDefinition(cursor)) return { text: `${this.headOf(cursor)};`, uses: [] };
    const children = clang.children(cursor);
    const members = children.filter(({ kind }) => [...CLASSES, ...FUNCTIONS, ...SHOWN].includes(kind));
    const isFactory = (member: Cursor): boolean =>
      clang.query('CXXMethod_isStatic', member) !== 0 &&
      new RegExp(`\\b${plainName(clang, cursor).replace(/\W/g, '.')}\\b`).test(this.headOf(member));
    const making = members.filter(
      (member) =>
        kindOf(clang, member) === CursorKind.constructor ||
        clang.query('CXXMethod_isPureVirtual', member) !== 0 ||
        (clang.isPublic(member) && (member.kind === CursorKind.field || isFactory(member))),
    );
    const bases = children.filter(({ kind }) => kind === CursorKind.base);
    return {
      text: this.outline(cursor, members),
      brief: this.outline(cursor, making),
      uses: [...new Set([...bases, ...making].flatMap((each) => this.mentionedBy(each)))],
    };
  }

  /** Gives its key, unless it lies outside the project. */
  add(given: Cursor): string | undefined {
    const { cursors } = this;
    const { clang } = cursors;
    const key = cursors.keyOf(given);
    if (key === undefined || Object.hasOwn(this.all, key)) return key;
    const isClass = CLASSES.includes(given.kind);
    // An instance of a template shows no members.
    const template = clang.templateOf(given);
    const own = isClass && CLASSES.includes(template.kind) && cursors.keyOf(template) === key ? template : given;
    const cursor = isClass && clang.isDefinedAnywhere(own) ? clang.definition(own) : own;
    const { file = '', line = 0 } = cursors.extentOf(cursor) ?? {};
    const kind = isClass ? 'class' : FUNCTIONS.includes(cursor.kind) ? 'function' : 'other';
    const bare = { kind, name: cursors.nameOf(cursor), file, line, text: '', uses: [] } as const;
    // A class may lead back to itself.
    this.all[key] = bare;
    const parent = clang.parent(cursor);
    this.all[key] = {
      ...bare,
      owner: CLASSES.includes(parent.kind) ? this.add(parent) : undefined,
      ...(isClass ? this.describeClass(cursor) : { text: `${this.headOf(cursor)};`, uses: this.mentionedBy(cursor) }),
    };
    return key;
  }
}
