// Collects the edits of one transformation. It adds helpers, records and variables around the host, which is the function
// that holds the bug, as each of the three languages spells them.
import type { Node } from '../../../source/syntax-tree.js';
import { type Edit, edited, type Range } from '../../../program/text-edit.js';
import { pathTo, type SourceLanguage } from '../source/parser.js';
import type { ParsedFunction } from '../source/routines.js';
import { isScalar } from '../source/variables.js';
import type { NameGenerator } from './names.js';

export interface TypedName {
  readonly name: string;
  readonly type: string;
}

export interface HelperFunction {
  readonly name: string;
  readonly result: string;
  readonly params: readonly TypedName[];
  /** Not indented. */
  readonly body: string;
}

/** An object of a record's type. */
interface RecordVariable {
  /** The statements that make and fill it. */
  readonly made: string;
  readonly argument: string;
  readonly param: TypedName;
  /** How a field is spelled where the object was made, and in a helper that was given it. */
  here(field: string): string;
  there(field: string): string;
}

export const declare = ({ type, name }: TypedName): string => (/\s[*&]+$/.test(type) ? type + name : `${type} ${name}`);
/** The type without its own `const`, so that a variable of it can be assigned to. */
export const unqualified = (type: string): string =>
  type.includes('*') ? type.replace(/\s*\bconst$/, '') : type.replace(/^const | const$/, '');
export const callOf = (
  { name, params }: Pick<HelperFunction, 'name' | 'params'>,
  args = params.map((each) => each.name),
): string => `${name}(${args.join(', ')})`;
export const returning = (result: string | undefined, call: string): string =>
  result === 'void' ? `${call};` : `return ${call};`;

/** Directives stay at the margin. */
const indented = (code: string, indent: string): string => code.replace(/^(?=[^\n#])/gm, indent);

export class FunctionEditor {
  readonly language: SourceLanguage;
  /** One level of indentation. */
  readonly step: string;

  constructor(
    readonly host: ParsedFunction,
    readonly names: NameGenerator,
    private readonly edits: Edit[] = [],
  ) {
    this.language = host.source.language;
    const [outer, inner] = [host.node, host.body.children[0] ?? host.body].map((node) => this.indentAt(node));
    this.step = inner?.slice(outer?.length) || '    ';
  }

  /** For edits around another function of the same file. */
  on(host: ParsedFunction): FunctionEditor {
    return new FunctionEditor(host, this.names, this.edits);
  }

  indentAt({ start }: Range): string {
    const { text } = this.host.source;
    return /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', start - 1) + 1))?.[0] ?? '';
  }

  /** The code of a range, not indented, with some edits made in it. */
  lift(range: Range, edits: readonly Edit[] = []): string {
    const shifted = edits.map((edit) => ({ ...edit, start: edit.start - range.start, end: edit.end - range.start }));
    return edited(this.host.source.text.slice(range.start, range.end), shifted).replaceAll(
      `\n${this.indentAt(range)}`,
      '\n',
    );
  }

  replace({ start, end }: Range, code: string): void {
    const indent = this.indentAt({ start, end });
    this.edits.push({ start, end, text: indented(code, indent).slice(code.startsWith('#') ? 0 : indent.length) });
  }

  /** Also removes the blanks up to the next statement. */
  remove({ start, end }: Range): void {
    this.edits.push({ start, end: end + this.host.source.text.slice(end).search(/\S/), text: '' });
  }

  before(statement: Range, code: string): void {
    const { start } = statement;
    if (code === '') return;
    this.edits.push({
      start,
      end: start,
      text: `${indented(code, this.indentAt(statement)).trimStart()}\n${this.indentAt(statement)}`,
    });
  }

  private block(head: string, body: string): string {
    const { source, body: own } = this.host;
    const isApart = /\n\s*$/.test(source.text.slice(Math.max(0, own.start - 80), own.start));
    return `${head}${isApart ? '\n' : ' '}{\n${indented(body, this.step)}\n}`;
  }

  when(condition: string, body: string): string {
    return this.block(`if (${condition})`, body);
  }

  private aboveHost(code: string): void {
    const { source, node } = this.host;
    const siblings = pathTo(source.root, node).at(-2)?.children ?? [];
    let { start } = node;
    for (const each of siblings.filter(({ end }) => end <= node.start).reverse()) {
      if (!each.type.endsWith('comment') || /\n\s*\n/.test(source.text.slice(each.end, start))) break;
      ({ start } = each);
    }
    // A blanked macro may stand before it on its line.
    start = source.text.lastIndexOf('\n', start - 1) + 1;
    this.edits.push({ start, end: start, text: `${indented(code, this.indentAt(node))}\n\n` });
  }

  private belowHost(code: string): void {
    const { end } = this.host.node;
    this.edits.push({ start: end, end, text: `\n\n${indented(code, this.indentAt(this.host.node))}` });
  }

  /** Whether a helper sees the host's variables without being given them. */
  get captures(): boolean {
    return !this.host.hasSiblings && !this.host.isLambda;
  }

  private place(code: string, user: Range): void {
    if (this.language === 'java') this.belowHost(code);
    else if (this.host.hasSiblings) this.aboveHost(code);
    else this.before(this.host.isLambda ? this.host.node : user, code);
  }

  /** `user` is the first of the host's statements that needs it. Helpers that call others are added after those. */
  addHelper({ name, result, params, body }: HelperFunction, user: Range): void {
    const list = params.map(declare).join(', ');
    const { opening, throws, hasSiblings } = this.host;
    if (!hasSiblings) return this.place(`${this.block(`auto ${name} = [&](${list}) -> ${result}`, body)};`, user);
    const signature = `${declare({ type: result, name })}(${list || (this.language === 'c' ? 'void' : '')})`;
    if (this.language === 'java')
      return this.belowHost(this.block(['private', opening, signature, throws].filter(Boolean).join(' '), body));
    // One that calls the host back needs the host to be declared.
    const isRecursive = new RegExp(`\\b${this.host.ownName}\\b`).test(body);
    if (isRecursive) this.aboveHost(`static ${signature};`);
    this[isRecursive ? 'belowHost' : 'aboveHost'](this.block(`static ${signature}`, body));
  }

  /** Declares a local variable, and gives the statement that sets it. Old C wants the declaration itself at the top of the function. */
  local(variable: TypedName, value?: string): string {
    if (this.language !== 'c') return `${declare(variable)}${value === undefined ? '{}' : ` = ${value}`};`;
    this.before(
      this.host.body.children[0] ?? this.host.body,
      `${declare({ ...variable, type: unqualified(variable.type) })};`,
    );
    return value === undefined ? '' : `${variable.name} = ${value};`;
  }

  /** How a variable is handed to a helper, or held in a record, so that the helper's changes mean the same. */
  carried({ name, type }: TypedName, isShared = false): TypedName {
    if (this.language !== 'c++' || (isScalar(type) && !isShared)) return { name, type: unqualified(type) };
    return { name, type: type.endsWith('&') ? type.replace('&&', '&') : `${type} &` };
  }

  /** Declares a struct or a class, and a variable of it whose first fields get the `values`. */
  addRecord(fields: readonly TypedName[], values: readonly string[], user: Range): RecordVariable {
    const { language, host, names } = this;
    const [own, name] = [names.type(), names.variable('record')];
    const type = language === 'c' ? `struct ${own}` : own;
    const members = fields.map((field) => `${declare(field)};`).join('\n');
    const head =
      language === 'java'
        ? `private ${host.opening.startsWith('static') ? 'static ' : ''}final class ${own}`
        : `struct ${own}`;
    this.place(this.block(head, members) + (language === 'java' ? '' : ';'), user);
    const sets = values.map((value, index) => `${name}.${fields[index]?.name} = ${value};`);
    const made =
      language === 'c++'
        ? [`${type} ${name}{${values.join(', ')}};`]
        : [this.local({ type, name }, language === 'java' ? `new ${own}()` : undefined), ...sets];
    return {
      made: made.filter(Boolean).join('\n'),
      argument: language === 'c' ? `&${name}` : name,
      param: { name, type: { java: type, c: `${type} *`, 'c++': `${type} &` }[language] },
      here: (field) => `${name}.${field}`,
      there: (field) => `${name}${language === 'c' ? '->' : '.'}${field}`,
    };
  }

  /** What is added at a place goes before what replaces the code there. */
  get text(): string {
    return edited(
      this.host.source.text,
      this.edits.toSorted((a, b) => Number(a.end > a.start) - Number(b.end > b.start)),
    );
  }
}

export const spanOf = (nodes: readonly Node[]): Range => ({ start: nodes[0]?.start ?? 0, end: nodes.at(-1)?.end ?? 0 });
