// Finds the library's calls in the text of a test or an example. It needs no compiler, so it also reads a README.
import type { Api, ApiFunction } from '../program/api.js';
import { argumentsAt } from '../program/c-source.js';
import { groupBy } from '../program/lists.js';

export interface WrittenCall {
  /** The overloads that it may mean. */
  readonly ops: readonly string[];
  /** The arguments as written. A method's object comes first, and is empty in a chained call such as `a.f().g()`. */
  readonly args: readonly string[];
  /** The variable that receives the result. */
  readonly target?: string;
  readonly offset: number;
}

const shortName = ({ name, owner, form }: ApiFunction): string =>
  (form === 'constructor' ? (owner ?? '') : name).replace(/[<(].*/, '').replace(/.*::/, '');

/** A name, perhaps with template arguments, that is called or declares a variable; or the end of a function. */
const CALL = /(\w+)(?:<[\w:<>*, ]*>)?(?:\s*\(|\s+(\w+)\s*[(;])|^\}/gm;

export class CallFinder {
  private readonly byName: ReadonlyMap<string, readonly ApiFunction[]>;

  constructor({ functions, typedCalls = [] }: Api) {
    this.byName = groupBy([...functions, ...typedCalls], shortName);
  }

  /** For each function of the code, its calls in the order in which they end. */
  callsIn(code: string): WrittenCall[][] {
    const bodies: (WrittenCall & { end: number })[][] = [[]];
    const pattern = new RegExp(CALL);
    for (let match = pattern.exec(code); match; match = pattern.exec(code)) {
      const { 0: opening, 1: name = '', 2: variable, index: offset } = match;
      if (opening === '}') bodies.push([]);
      const named = this.byName.get(name)?.filter(({ form }) => variable === undefined || form === 'constructor') ?? [];
      // `return f(` reads like a declaration.
      if (named.length === 0 && variable !== undefined) pattern.lastIndex = offset + name.length;
      const after = offset + opening.length;
      const found =
        named.length === 0
          ? undefined
          : opening.endsWith(';')
            ? { args: [], end: after }
            : argumentsAt(code, after - 1);
      if (!found) continue;
      const before = code.slice(Math.max(0, offset - 80), offset);
      const [access, receiver = ''] = /(\w*)\)?\s*(?:\.|->)\s*$/.exec(before) ?? [];
      const args = access === undefined ? found.args : [/\)\s*(\.|->)/.test(access) ? '' : receiver, ...found.args];
      const ops = named.filter(
        ({ params, form, variadic }) =>
          (form === 'method') === (access !== undefined) &&
          (params.length === args.length || (variadic && params.length < args.length)),
      );
      const target = variable ?? /(\w+)\s*=\s*(?:\([\w *]+\)\s*|new )?[\w:.>-]*$/.exec(before)?.[1];
      if (ops.length > 0)
        bodies.at(-1)?.push({ ops: ops.map((each) => each.name), args, target, offset, end: found.end });
    }
    return bodies.filter((calls) => calls.length > 0).map((calls) => calls.sort((a, b) => a.end - b.end));
  }
}
