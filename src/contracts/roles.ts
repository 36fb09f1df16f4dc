// Guesses what each parameter is for: an object, a buffer, its length, an output, a callback or a number.
import { isCallback, isData, isNumber, isText, type Param, type PointerType, pointee } from '../program/api.js';
import { stringsIn } from '../program/c-source.js';
import { scriptsFor } from '../program/callback.js';
import { onlyDoes } from '../program/code-facts.js';
import { type BytesRole, MEMORY, type ObjectRole, type Role } from '../program/contract.js';
import { ownName } from '../program/cpp-name.js';
import { type Conversion, FORMATTED } from '../program/format.js';
import { named, namedOnly } from '../program/lexicon.js';
import { deleterName, factsOf, type Operation } from '../program/operation.js';
import { rowLayout } from '../program/rows.js';
import { DECLARED } from './claims.js';
import { guessLengths, UNMEASURED, UNMEASURED_ITEMS } from './lengths.js';
import * as names from './names.js';
import { docSentences, type Guess, type GuessInputs, guessNumber } from './numbers.js';
import { UNTYPED } from './object-types.js';
import { isUsableText } from './samples.js';
import { literalsFor } from './usage.js';

/** Undefined for a parameter that no value can be made for. */
export type RoleGuesses = readonly (Guess<Role> | undefined)[];

const HANDLES = 4;

const BY_NAME = { source: 'name' } as const;
const BY_TYPE = { source: 'type' } as const;

const conversionsOf = (operation: Operation): readonly Conversion[] | undefined =>
  operation.kind === 'call' && operation.source.isFormatted ? FORMATTED : undefined;

/** Guesses the roles of one operation's parameters. */
class RoleGuesser {
  private readonly lengths: Map<number, Role>;

  constructor(
    private readonly inputs: GuessInputs,
    private readonly operation: Operation,
  ) {
    const { params, kind } = operation;
    const fieldLengths = params
      .slice(params[1] && isData(params[1].type) ? 2 : params.length)
      .map((_, index): [number, Role] => [index + 2, { kind: 'length', of: 1 }]);
    this.lengths =
      kind === 'write'
        ? new Map(fieldLengths)
        : guessLengths(
            params.slice(0, conversionsOf(operation) ? -FORMATTED.length : undefined),
            ({ type }) => type.cpp !== undefined || inputs.types.keyOf(type) !== undefined,
          );
    for (const index of params.keys())
      if (this.holdsRows(index)) this.lengths.set(index + 1, { kind: 'length', of: index });
  }

  /** As in `area(const point *corners, size_t count)`: an array of small structs, and not one struct and a number. */
  private holdsRows(index: number): boolean {
    const { params, kind } = this.operation;
    const [param, next] = [params[index], params[index + 1]];
    if (kind !== 'call' || param?.type.kind !== 'pointer' || next?.type.kind !== 'int' || next.type.group) return false;
    const { to, isArray } = param.type;
    const isPlural = param.name.endsWith('s') && !/s(_t)?$/i.test(to.spelling);
    const isCounted = index > 0 && !next.type.signed && (named('amount', next.name) || named('capacity', next.name));
    const isSeveral = isArray || isPlural || isCounted;
    return isSeveral && named('length', next.name) && rowLayout(this.inputs.api, to) !== undefined;
  }

  private isMeasured(index: number): boolean {
    const isStated = factsOf(this.operation)?.params[index]?.buffer?.size !== undefined;
    return isStated || [...this.lengths.values()].some((role) => role.kind === 'length' && role.of === index);
  }

  /** Which way data goes through a pointer, where an attribute or the function's code tells. */
  private direction(index: number): Guess<'in' | 'out' | 'both'> | undefined {
    const facts = this.operation.params[index]?.type.cpp ? undefined : factsOf(this.operation)?.params[index];
    if (facts?.buffer?.direction) return [facts.buffer.direction, DECLARED];
    if (onlyDoes('reads', facts)) return ['in', { source: 'code', detail: 'the function only reads it' }];
    return onlyDoes('writes', facts) ? ['out', { source: 'code', detail: 'the function only writes it' }] : undefined;
  }

  /** It takes its object alone, or the addresses of several handles. An experiment finds one that takes more. */
  private get isDestructor(): boolean {
    const { name, params, kind, form } = this.operation;
    if (form === 'method' || form === 'constructor' || params[0]?.type.cpp) return false;
    if (kind === 'helper' && this.operation.pattern !== undefined) return name.startsWith(deleterName(''));
    const isAlone = params.length === 1 || params.every(({ type }) => pointee(type)?.kind === 'pointer');
    return kind !== 'write' && kind !== 'read' && isAlone && names.destroys(ownName(name));
  }

  /** As in `pool_free(pool, item)`: it releases its second argument, which came from its first. */
  private get releasesSecond(): boolean {
    const { name, params, kind, form } = this.operation;
    const isMaker = params.length === 2 && params[0] && this.inputs.types.keyOf(params[0].type) !== undefined;
    return kind === 'call' && form !== 'method' && isMaker === true && names.plainlyDestroys(name);
  }

  /** A range of two pointers is left empty if it may be, and else the function is left out. */
  private endsRange(index: number): boolean {
    const [start, end] = [this.operation.params[index - 1], this.operation.params[index]];
    if (!start || start.type.spelling !== end?.type.spelling) return false;
    const isRange = named('rangeStart', start.name) && named('rangeEnd', end.name);
    return isRange && (isData(end.type) || pointee(end.type)?.kind === 'record');
  }

  guess(param: Param, index: number): Guess<Role> | undefined {
    const { type } = param;
    if (pointee(type)?.spelling.includes('va_list')) return undefined;
    if (this.endsRange(index) || this.endsRange(index + 1))
      return isData(type) ? undefined : [{ kind: 'context' }, BY_NAME];
    const length = this.lengths.get(index);
    if (length) return [length, BY_NAME];
    if (isNumber(type)) return guessNumber(this.inputs, this.operation, index, param);
    if (this.holdsRows(index)) return [{ kind: 'array' }, BY_NAME];
    const key = this.inputs.types.keyOf(type);
    if (key !== undefined) return this.object(param, index, key);
    if (type.kind !== 'pointer') return undefined;
    const scripts = scriptsFor(param, this.inputs.api);
    if (isCallback(type)) return scripts.length > 0 ? [{ kind: 'callback', scripts }, BY_TYPE] : undefined;
    return isData(type) ? this.data(param, type, index) : this.indirect(type, index);
  }

  private object({ name, type }: Param, index: number, key: string): Guess<ObjectRole> {
    const { operation } = this;
    const role: ObjectRole = { kind: 'object', type: key, effect: 'uses' };
    if (type.kind !== 'pointer' || operation.kind === 'write' || operation.kind === 'read') return [role, BY_TYPE];
    if (type.cpp && this.inputs.api.records.every((record) => record.name !== key)) {
      const own = ownName(operation.name);
      const invalidates =
        !type.to.isConst &&
        (own === 'swap' || (index === 0 && operation.form === 'method' && named('invalidates', own)));
      return invalidates ? [{ ...role, invalidates }, BY_NAME] : [role, BY_TYPE];
    }
    if (operation.kind === 'helper' && operation.pattern !== undefined)
      return [this.isDestructor ? { ...role, effect: 'destroys' } : role, BY_TYPE];
    // A type that has an `init` and a `free` is only used by its `open` and `close`.
    const isOutranked = (isPlain: (name: string) => boolean): boolean =>
      !isPlain(operation.name) &&
      this.inputs.api.functions.some(
        ({ name: other, params: [first] }) => isPlain(other) && first && this.inputs.types.keyOf(first.type) === key,
      );
    if (index === 0 && this.isDestructor && !isOutranked(names.plainlyDestroys))
      return [{ ...role, effect: 'destroys' }, BY_NAME];
    const isTarget =
      (names.initialises(operation.name) && index === 0 && !isOutranked(names.plainlyInitialises)) ||
      (named('copies', operation.name) && named('destination', name));
    if (isTarget && this.direction(index)?.[0] !== 'in' && !type.to.isConst && this.inputs.types.constructible.has(key))
      return [{ ...role, effect: 'initialises' }, BY_NAME];
    const parent = index === 1 ? operation.params[0] : undefined;
    const isTakenOut = named('removes', operation.name) || named('replaces', operation.name);
    const isMember =
      parent && isTakenOut && named('container', parent.name) && this.inputs.types.keyOf(parent.type) === key;
    return isMember ? [{ ...role, memberOf: 0 }, BY_NAME] : [role, BY_TYPE];
  }

  /** A pointer to numbers or to pointers. */
  private indirect({ to, length, isArray }: PointerType, index: number): Guess<Role> | undefined {
    const key = to.kind === 'pointer' ? this.inputs.types.keyOf(to) : undefined;
    if (key !== undefined && (index === 0 ? this.isDestructor : this.releasesSecond))
      return [{ kind: 'object', type: key, effect: 'destroys', indirect: true }, BY_NAME];
    if (key !== undefined && (to.isConst || isArray))
      return [{ kind: 'object', type: key, effect: 'uses', times: length ?? HANDLES }, BY_TYPE];
    if (this.isMeasured(index)) return [{ kind: 'array' }, BY_NAME];
    const isRead = to.isConst || this.direction(index)?.[0] === 'in';
    if (isNumber(to) && (isRead || length)) return [{ kind: 'array', size: length ?? UNMEASURED_ITEMS }, BY_TYPE];
    return isNumber(to) || (to.kind === 'pointer' && !to.isConst && !isCallback(to))
      ? [{ kind: 'cell' }, BY_TYPE]
      : undefined;
  }

  /** A `void *` with no length is memory to free, a handle, the caller's own pointer, or an item to store. */
  private untyped({ name, type }: Param, index: number): Guess<Role> | undefined {
    const { untyped } = this.inputs.types;
    if (index === 0 && this.isDestructor) {
      const isHandle = untyped.some(names.creates) && !/^([a-z0-9]+_?)?free$/i.test(this.operation.name);
      return [{ kind: 'object', type: isHandle ? UNTYPED : MEMORY, effect: 'destroys' }, BY_NAME];
    }
    const isReleased =
      index === 1 && this.releasesSecond && !pointee(type)?.isConst && names.deallocates(this.operation.name);
    if (isReleased || (index === 0 && named('reallocates', this.operation.name)))
      return [{ kind: 'object', type: MEMORY, effect: 'destroys' }, BY_NAME];
    const hasCallback = this.operation.kind === 'write' || this.operation.params.some(({ type }) => isCallback(type));
    if (untyped.length > 0 && named('handle', name) && (index === 0 || !hasCallback))
      return [{ kind: 'object', type: UNTYPED, effect: 'uses' }, BY_NAME];
    // `data` may as well be bytes, and `arg1` is what a parameter with no name is called.
    return hasCallback || (named('context', name) && !/^(data|arg\d+)$/.test(name))
      ? [{ kind: 'context' }, BY_NAME]
      : undefined;
  }

  private data(param: Param, type: PointerType, index: number): Guess<Role> {
    const { operation } = this;
    const { name } = param;
    const isMeasured = this.isMeasured(index) && !named('reallocates', operation.name);
    const special =
      !isMeasured && (type.to.kind === 'void' || (!type.to.isConst && this.isDestructor))
        ? this.untyped(param, index)
        : undefined;
    if (special) return special;

    const [direction, ground] = type.to.isConst ? ['in', undefined] : (this.direction(index) ?? []);
    const isOutputByName =
      named('destination', name) ||
      (operation.kind !== 'write' &&
        !named('input', name) &&
        !named('path', name) &&
        (isMeasured
          ? !named('takesInput', operation.name)
          : named('buffer', name) || (!isText(type) && type.to.kind !== 'void')));
    if (direction ? direction === 'out' : isOutputByName)
      return [{ kind: 'output', size: isMeasured ? undefined : (type.length ?? UNMEASURED) }, ground ?? BY_NAME];

    const sites = literalsFor(this.inputs.usage, operation.name, index).filter((arg) => arg.kind === 'text');
    const shown = [...sites.map(({ text }) => text), ...docSentences(operation, name).flatMap(stringsIn)];
    const samples = [...new Set(shown)].filter(isUsableText).slice(0, 200);
    const style = this.styleOf(name, index, isMeasured);
    // A library that is told which version the caller was compiled with refuses any other.
    const version = this.inputs.api.strings.find(
      (each) => named('version', each.name) && /^\d[\w.-]*$/.test(each.value),
    );
    if (version && named('version', name) && !isMeasured && names.creates(operation.name))
      return [{ kind: 'bytes', style, samples: [version.value], isClosed: true }, BY_NAME];
    const conversions = style === 'format' ? conversionsOf(operation) : undefined;
    return [
      { kind: 'bytes', style, samples, least: type.length, ...(conversions && { conversions }) },
      sites[0] ? { source: 'tests', detail: sites[0].place } : (ground ?? (style === 'text' ? BY_TYPE : BY_NAME)),
    ];
  }

  private styleOf(name: string, index: number, isMeasured: boolean): BytesRole['style'] {
    const { operation } = this;
    if (isMeasured) return 'data';
    const isLastFixed = index === operation.params.length - 1 - (conversionsOf(operation)?.length ?? 0);
    if (operation.kind === 'call' && operation.source.variadic && !operation.source.selector && isLastFixed)
      return 'format';
    if (named('path', name)) return 'path';
    return namedOnly('mode', name) && named('opens', operation.name) ? 'mode' : 'text';
  }
}

export function guessRoles(inputs: GuessInputs, operation: Operation): RoleGuesses {
  const guesser = new RoleGuesser(inputs, operation);
  return operation.params.map((param, index) => guesser.guess(param, index));
}
