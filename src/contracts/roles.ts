// Guesses what each parameter is for: an object, a buffer, its length, an output, a callback or a number.
import { isCallback, isData, isNumber, isText, type Param, type PointerType, pointee } from '../program/api.js';
import { bare, stringsIn } from '../program/c-source.js';
import { scriptsFor } from '../program/callback.js';
import { type BytesRole, MEMORY, type ObjectRole, type Role } from '../program/contract.js';
import { ownName } from '../program/cpp-name.js';
import { type Conversion, FORMATTED } from '../program/format.js';
import { named, namedOnly } from '../program/lexicon.js';
import { deleterName, type Operation } from '../program/operation.js';
import { guessLengths, UNMEASURED, UNMEASURED_ITEMS, UNMEASURED_LARGE } from './lengths.js';
import * as names from './names.js';
import { docSentences, type Guess, type GuessInputs, guessNumber, quoted } from './numbers.js';
import { UNTYPED } from './object-types.js';
import { isUsableText } from './samples.js';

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
  }

  private isMeasured(index: number): boolean {
    return [...this.lengths.values()].some((role) => role.kind === 'length' && role.of === index);
  }

  private get isDestructor(): boolean {
    const { name, params, kind } = this.operation;
    if (this.operation.form === 'method' || this.operation.form === 'constructor' || params[0]?.type.cpp) return false;
    if (kind === 'helper' && this.operation.pattern !== undefined) return name.startsWith(deleterName(''));
    return (
      kind !== 'write' &&
      kind !== 'read' &&
      names.destroys(ownName(name)) &&
      params
        .slice(1)
        .every(
          ({ name: each, type }) =>
            isCallback(type) ||
            (params[0] !== undefined && [type, params[0].type].every((each) => pointee(each)?.kind === 'pointer')) ||
            (pointee(type)?.kind === 'int' && named('status', each)) ||
            (type.kind === 'int' && named('truth', each)),
        )
    );
  }

  /** As in `pool_free(pool, item)`: it releases its second argument, which came from its first. */
  private get releasesSecond(): boolean {
    const { name, params, kind, form } = this.operation;
    const [first, second] = params.map(({ type }) => type);
    const target = second && pointee(second);
    const isReleased =
      target?.kind === 'pointer' || (target?.kind === 'void' && !target.isConst && names.deallocates(name));
    return (
      kind === 'call' &&
      form !== 'method' &&
      params.length === 2 &&
      names.plainlyDestroys(name) &&
      isReleased &&
      first !== undefined &&
      this.inputs.types.keyOf(first) !== undefined
    );
  }

  guess(param: Param, index: number): Guess<Role> | undefined {
    const { type } = param;
    // A range of two pointers is left empty if it may be, and else the function is left out.
    const { params } = this.operation;
    const isRange = [index, index + 1].some(
      (end) =>
        params[end]?.type.kind === 'pointer' &&
        params[end].type.spelling === params[end - 1]?.type.spelling &&
        named('rangeEnd', params[end].name) &&
        named('rangeStart', params[end - 1]?.name ?? ''),
    );
    if (isRange && (isData(type) || pointee(type)?.kind === 'record'))
      return isData(type) ? undefined : [{ kind: 'context' }, BY_NAME];
    const length = this.lengths.get(index);
    if (length) return [length, BY_NAME];
    if (isNumber(type)) return guessNumber(this.inputs, this.operation, index, param);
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
    // A struct of callbacks is filled in by the caller, whatever the function that takes it is called.
    const isTable = this.inputs.api.records
      .find((record) => record.name === key)
      ?.fields?.every((field) => isCallback(field.type));
    if (isTarget && !isTable && !type.to.isConst && this.inputs.types.isConstructible(key))
      return [{ ...role, effect: 'initialises' }, BY_NAME];
    const [first] = operation.params;
    const isMember =
      index === 1 &&
      first &&
      named('container', first.name) &&
      (named('removes', operation.name) || named('replaces', operation.name)) &&
      this.inputs.types.keyOf(first.type) === key;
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
    if (isNumber(to) && (to.isConst || length)) return [{ kind: 'array', size: length ?? UNMEASURED_ITEMS }, BY_TYPE];
    return isNumber(to) || (to.kind === 'pointer' && !to.isConst && !isCallback(to))
      ? [{ kind: 'cell' }, BY_TYPE]
      : undefined;
  }

  /** A `void *` with no length is memory to free, a handle, the caller's own pointer, or an item to store. */
  private untyped({ name }: Param, index: number): Guess<Role> | undefined {
    const { untyped } = this.inputs.types;
    if (index === 0 && this.isDestructor) {
      const isHandle = untyped.some(names.creates) && !/^([a-z0-9]+_?)?free$/i.test(this.operation.name);
      return [{ kind: 'object', type: isHandle ? UNTYPED : MEMORY, effect: 'destroys' }, BY_NAME];
    }
    if (index === 1 && this.releasesSecond) return [{ kind: 'object', type: MEMORY, effect: 'destroys' }, BY_NAME];
    if (index === 0 && named('reallocates', this.operation.name))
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

    const said = docSentences(operation, name);
    const direction = said
      .map((sentence) => new RegExp(`param\\s*\\[(in|out)\\]\\s*${name}\\b`).exec(sentence))
      .find(Boolean);
    const isOutputByName =
      named('destination', name) ||
      (operation.kind !== 'write' &&
        !named('input', name) &&
        !named('path', name) &&
        (isMeasured
          ? !named('takesInput', operation.name)
          : named('buffer', name) || (!isText(type) && type.to.kind !== 'void')));
    if (!type.to.isConst && (direction ? direction[1] === 'out' || named('destination', name) : isOutputByName)) {
      const isLarge = said.some((sentence) => /\b\d{4,5}\b|\b\d+K\b|2\s*(\*\*|\^)/.test(sentence));
      const size = isMeasured ? undefined : (type.length ?? (isLarge ? UNMEASURED_LARGE : UNMEASURED));
      return [{ kind: 'output', size }, direction ? quoted(operation, direction.input) : BY_NAME];
    }

    const sites = (this.inputs.usage.calls.get(operation.name) ?? []).filter(({ args }) =>
      bare(args[index] ?? '').startsWith('"'),
    );
    const passed = sites.flatMap(({ args }) => stringsIn(args[index] ?? '').slice(0, 1));
    const documented = said.flatMap(stringsIn);
    const samples = [...new Set([...passed, ...documented])].filter(isUsableText).slice(0, 200);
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
      sites[0] ? { source: 'tests', detail: sites[0].place } : style === 'text' ? BY_TYPE : BY_NAME,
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
  return operation.params.map((param, index) =>
    pointee(param.type)?.spelling.includes('va_list') ? undefined : guesser.guess(param, index),
  );
}
