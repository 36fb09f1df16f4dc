// Reads LLVM's textual IR as far as it takes to follow a pointer. No type is parsed, so typed and opaque pointers both do.
import { addTo } from '../../program/lists.js';

export interface Instruction {
  /** The value that it defines, if any. */
  readonly result?: string;
  readonly opcode: string;
  /** Each operand's value, or '' for a constant. For a call, its arguments. */
  readonly operands: readonly string[];
  /** For a call: `@name`, or the value that holds the address. */
  readonly callee?: string;
}

interface IrBody {
  /** The instructions that use each value, and the one that defines it. */
  readonly users: ReadonlyMap<string, readonly Instruction[]>;
  readonly definitions: ReadonlyMap<string, Instruction>;
}

export interface IrFunction {
  readonly module: IrModule;
  readonly name: string;
  /** The text of each parameter, with its attributes. In a definition, its value comes last. */
  readonly params: readonly string[];
  readonly attributes: string;
  readonly isLocal: boolean;
  /** Absent for a declaration. */
  readonly body?: () => IrBody;
}

const NAME = '(?:[-\\w$.]+|"[^"]*")';
const VALUE_AT_END = new RegExp(`%${NAME}$`);
const CALLEE = new RegExp(`([@%]${NAME})\\(`);
const STATEMENT = new RegExp(`^  (?:(%${NAME}) = )?(?:(?:tail|musttail|notail) )?([a-z_]+) (.*)`, 'gm');
const HEAD = new RegExp(`^(define|declare) ([^@\\n]*)(@${NAME})\\((.*)`, 'gm');
const ALIAS = new RegExp(`^(@${NAME}) = [\\w ]*\\balias .*(@${NAME})`, 'gm');
const PHI_VALUE = new RegExp(`\\[ (%${NAME}),`, 'g');

export const valueOf = (operand: string): string => VALUE_AT_END.exec(operand)?.[0] ?? '';

/** Splits at the outermost commas, up to a bracket that closes nothing. `rest` is what follows that. */
function listIn(text: string): { items: string[]; rest: string } {
  const items: string[] = [];
  let [depth, from, end] = [0, 0, text.length];
  for (const { 0: token, index } of text.matchAll(/"[^"]*"|[()[\]{}<>,]/g)) {
    if ('([{<'.includes(token)) depth++;
    else if (')]}>'.includes(token) && --depth < 0) {
      end = index;
      break;
    } else if (token === ',' && depth === 0) {
      items.push(text.slice(from, index).trim());
      from = index + 1;
    }
  }
  const last = text.slice(from, end).trim();
  return { items: last === '' ? items : [...items, last], rest: text.slice(end + 1) };
}

function operandsOf(opcode: string, text: string): Pick<Instruction, 'operands' | 'callee'> {
  if (opcode === 'phi') return { operands: [...text.matchAll(PHI_VALUE)].map(([, value = '']) => value) };
  if (opcode === 'call' || opcode === 'invoke') {
    const named = CALLEE.exec(text);
    // Inline assembly and a cast of a function have no name before their arguments.
    const open = named ? named.index + named[0].length : text.search(/[")]\(/) + 2;
    return { callee: named?.[1] ?? '', operands: listIn(text.slice(open)).items.map(valueOf) };
  }
  const { items } = listIn(text);
  // These two name a type first, which may look like a value.
  const operands = opcode === 'load' || opcode === 'getelementptr' ? items.slice(1) : items;
  return {
    operands: operands.map((each) =>
      valueOf(each.replace(/ to .*| (unordered|monotonic|acquire|release|acq_rel|seq_cst)\b.*/, '')),
    ),
  };
}

function parseBody(text: string): IrBody {
  const [users, definitions] = [new Map<string, Instruction[]>(), new Map<string, Instruction>()];
  for (const [, result, opcode = '', rest = ''] of text.matchAll(STATEMENT)) {
    const instruction = { result, opcode, ...operandsOf(opcode, rest) };
    if (result) definitions.set(result, instruction);
    for (const value of new Set(instruction.operands)) if (value !== '') addTo(users, value, instruction);
  }
  return { users, definitions };
}

/** One translation unit. A body is parsed when it is first wanted. */
export class IrModule {
  readonly functions = new Map<string, IrFunction>();

  constructor(text: string) {
    const groups = new Map([...text.matchAll(/^attributes (#\d+) = (.*)/gm)].map(([, id, list]) => [id, list]));
    for (const { 0: line, 1: word, 2: linkage = '', 3: name = '', 4: tail = '', index } of text.matchAll(HEAD)) {
      const { items: params, rest } = listIn(tail);
      let parsed: IrBody | undefined;
      const body = (): IrBody => (parsed ??= parseBody(text.slice(index + line.length, text.indexOf('\n}\n', index))));
      this.functions.set(name, {
        ...{ module: this, name, params },
        attributes: groups.get(/#\d+/.exec(rest)?.[0]) ?? '',
        isLocal: /\b(internal|private)\b/.test(linkage),
        ...(word === 'define' && { body }),
      });
    }
    for (const [, alias = '', target = ''] of text.matchAll(ALIAS)) {
      const aliased = this.functions.get(target);
      if (aliased) this.functions.set(alias, aliased);
    }
  }
}
