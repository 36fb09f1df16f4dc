import type { Param } from '../program/api.js';
import { callbackKey, defineCallback, functionOf } from '../program/callback.js';
import type { Language } from '../program/language.js';
import type { Script } from '../program/sequence.js';
import type { Names } from './scope.js';

const SCRIPT_NAMES: Readonly<Record<Script, string>> = {
  zero: 'stub',
  one: 'stub_returning_one',
  compare: 'by_text',
  equal: 'by_value',
  hash: 'colliding',
  allocate: 'by_libc',
  reallocate: 'by_libc',
  release: 'by_libc',
  feed: 'feeding',
  collect: 'collecting',
  jump: 'jumping',
};

/** Defines each callback that a file uses, once. */
export class CallbackPrinter {
  private readonly callbacks = new Map<string, { name: string; lines: string[] }>();

  constructor(private readonly names: Names) {}

  /** With no script, the parameter's type is a class that the file must define. */
  readonly name = ({ name, type }: Param, script?: Script, language?: Language): string => {
    if (!script) {
      this.callbacks.set(type.spelling, { name: type.cpp?.spelling ?? name, lines: [...(type.cpp?.definition ?? [])] });
      return name;
    }
    const [key, signature] = [callbackKey(type, script), functionOf(type)];
    if (signature && !this.callbacks.has(key)) {
      const own = this.names.take(`${type.typedefs[0] ?? name}_${SCRIPT_NAMES[script]}`);
      this.callbacks.set(key, { name: own, lines: defineCallback(own, signature, script, language) });
    }
    return this.callbacks.get(key)?.name ?? 'NULL';
  };

  /** The names of the functions and classes. */
  defined(): string[] {
    return [...this.callbacks.values()].map(({ name }) => name);
  }

  lines(): string[] {
    return [...this.callbacks.values()].flatMap((each) => [...each.lines, '']);
  }
}
