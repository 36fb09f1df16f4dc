// Finds which member of a union is live for each value of the field beside it, from where the library uses the two together.
import type { Api, ApiField, ApiRecord, Constant, UnionMember } from '../../program/api.js';
import { isNumber, isText } from '../../program/api.js';
import { constantValues } from '../../program/api-spec.js';
import { groupBy } from '../../program/lists.js';
import { words } from '../../program/words.js';
import { convertType, tagOf } from '../api/types.js';
import { childrenOf, isExpression } from '../cursors.js';
import { CursorKind, TypeKind } from '../kinds.js';
import type { Cursor, Libclang } from '../libclang.js';
import { labelsOf, type SyntaxNode, sectionsOf } from './syntax-node.js';

/** One member of a union, with the numbers and strings in it, each by its path from the struct. */
interface Alternative {
  readonly key: string;
  readonly name: string;
  readonly fields: readonly ApiField[];
}

interface UnionHolder {
  readonly record: ApiRecord;
  /** The keys of its fields, by their names. */
  readonly keys: ReadonlyMap<string, string>;
  readonly unions: readonly (readonly Alternative[])[];
}

/** By a field's key: the names of the constants that it may hold at some place in the code. */
type TagValues = ReadonlyMap<string, readonly string[]>;

const MEMBERS = [CursorKind.memberUse, CursorKind.memberReference];
const DEEPEST = 200;

export class UnionReader {
  private readonly holders = new Map<string, UnionHolder>();
  private readonly alternatives = new Set<string>();
  /** How often each alternative is used while a field holds a constant, by the three joined. */
  private readonly votes = new Map<string, number>();

  constructor(
    private readonly clang: Libclang,
    private readonly api: Api,
  ) {}

  /** An anonymous struct or union counts as a field with no name. */
  private partsOf(record: Cursor): { cursor: Cursor; name: string; inner?: Cursor }[] {
    const { clang } = this;
    return childrenOf(clang, record, CursorKind.field, CursorKind.struct, CursorKind.union).flatMap((cursor) => {
      if (cursor.kind !== CursorKind.field)
        return clang.query('Cursor_isAnonymousRecordDecl', cursor) ? [{ cursor, name: '', inner: cursor }] : [];
      const [type, name] = [clang.canonical(clang.typeOf(cursor)), clang.name(cursor)];
      const inner = type.kind === TypeKind.record ? clang.declaration(type) : undefined;
      return /^\w+$/.test(name) && clang.isPublic(cursor) ? [{ cursor, name, ...(inner && { inner }) }] : [];
    });
  }

  private leavesOf({ cursor, name, inner }: ReturnType<UnionReader['partsOf']>[number], outer: string): ApiField[] {
    const path = [outer, name].filter(Boolean).join('.');
    if (inner)
      return inner.kind === CursorKind.union ? [] : this.partsOf(inner).flatMap((each) => this.leavesOf(each, path));
    const type = convertType(this.clang, this.clang.typeOf(cursor));
    return isNumber(type) || isText(type) ? [{ name: path, type, doc: '', section: '' }] : [];
  }

  /** Call this for each definition of a struct, before the bodies that use it. */
  addStruct(cursor: Cursor): void {
    const { clang } = this;
    const record = this.api.records.find(({ name, fields }) => fields && name === tagOf(clang, clang.typeOf(cursor)));
    if (!record || this.holders.has(record.name)) return;
    const parts = this.partsOf(cursor);
    const unions = parts.flatMap(({ name, inner }) =>
      inner?.kind === CursorKind.union
        ? [
            this.partsOf(inner).map((each) => ({
              key: clang.usr(each.cursor),
              name: each.name,
              fields: this.leavesOf(each, name),
            })),
          ]
        : [],
    );
    this.holders.set(record.name, {
      record,
      unions,
      keys: new Map(parts.map((each) => [each.name, clang.usr(each.cursor)])),
    });
    for (const { key } of unions.flat()) this.alternatives.add(key);
  }

  private fieldOf(node: SyntaxNode | undefined): string | undefined {
    return node && MEMBERS.includes(node.core.kind)
      ? this.clang.usr(this.clang.referenced(node.core.cursor))
      : undefined;
  }

  /** The fields that a statement, a designated initialiser or a condition pairs with a name. */
  private pairsIn(node: SyntaxNode, operator: '=' | '=='): [string, string][] {
    const { core } = labelsOf(node).at(-1)?.children.at(-1) ?? node;
    if (core.operator === '&&' || core.operator === '||')
      return core.children.flatMap((each) => this.pairsIn(each, operator));
    const [left, right] = core.children.slice(-2);
    const field =
      core.operator === operator || left?.kind === CursorKind.memberReference ? this.fieldOf(left) : undefined;
    return field !== undefined && right ? [[field, right.core.text]] : [];
  }

  addBody(node: SyntaxNode, outer: TagValues = new Map(), depth = 0): void {
    if (this.alternatives.size === 0 || depth > DEEPEST) return;
    const visit = (nodes: readonly SyntaxNode[], pairs: readonly (readonly [string, string])[]): void => {
      const own = [...groupBy(pairs, ([field]) => field)].map(
        ([field, same]) => [field, same.map(([, name]) => name)] as const,
      );
      for (const each of nodes) this.addBody(each, own.length > 0 ? new Map([...outer, ...own]) : outer, depth + 1);
    };
    const assigned = (nodes: readonly SyntaxNode[]): [string, string][] =>
      nodes.flatMap((each) => this.pairsIn(each, '='));
    const { kind, children } = node;
    const [subject, body, ...rest] = children.slice(
      Math.max(
        0,
        children.findIndex(({ cursor }) => isExpression(cursor)),
      ),
    );
    const used = MEMBERS.includes(kind) ? this.fieldOf(node) : undefined;
    for (const [tag, names] of used !== undefined && this.alternatives.has(used) ? outer : [])
      for (const key of names.map((name) => [used, tag, name.replace(/.*::/, '')].join()))
        this.votes.set(key, (this.votes.get(key) ?? 0) + 1);
    if (kind === CursorKind.if && subject && body) {
      visit([subject, body], this.pairsIn(subject, '=='));
      visit(rest, []);
    } else if (kind === CursorKind.switch && body) {
      const tag = this.fieldOf(subject) ?? '';
      for (const section of sectionsOf(body)) {
        const cases = labelsOf(section[0]).map(({ children: [value] }) => [tag, value?.core.text ?? ''] as const);
        visit(section, [...cases, ...assigned(section)]);
      }
    } else visit(children, kind === CursorKind.block || kind === CursorKind.initialiserList ? assigned(children) : []);
  }

  /** For each constant, the alternative that is used with it most. Where the code shows none, its name may: `X_TEXT`, `text`. */
  private liveUnder(
    tag: ApiField,
    tagKey: string | undefined,
    union: readonly Alternative[],
  ): [Constant, Alternative][] {
    const { type } = tag;
    const group = type.kind === 'int' ? this.api.constants.find(({ name }) => name === type.group) : undefined;
    const constants = group?.members ?? [...constantValues(this.api)].map(([name, value]) => ({ name, value }));
    return constants.flatMap((constant): [Constant, Alternative][] => {
      const score = ({ key, name }: Alternative): number =>
        (this.votes.get([key, tagKey, constant.name.replace(/.*::/, '')].join()) ?? 0) +
        (group && name !== '' && words(name).every((word) => words(constant.name).includes(word)) ? 0.5 : 0);
      const [best, next] = union.toSorted((a, b) => score(b) - score(a));
      return best && score(best) > (next ? score(next) : 0) ? [[constant, best]] : [];
    });
  }

  /** By the name of each record that has some. */
  get members(): [string, UnionMember[]][] {
    return [...this.holders.values()].flatMap(({ record, keys, unions }): [string, UnionMember[]][] => {
      const members = unions.flatMap((union) => {
        const [best] = (record.fields ?? [])
          .filter(({ type }) => type.kind === 'int')
          .map((tag) => ({ tag: tag.name, live: this.liveUnder(tag, keys.get(tag.name), union) }))
          .sort((a, b) => b.live.length - a.live.length);
        return union.flatMap((alternative) => {
          const values = best?.live.flatMap(([constant, live]) => (live === alternative ? [constant] : [])) ?? [];
          return best && values.length > 0
            ? alternative.fields.map((field) => ({ ...field, live: { tag: best.tag, values } }))
            : [];
        });
      });
      return members.length > 0 ? [[record.name, members]] : [];
    });
  }
}
