// Macros such as `#define DEPTH(n) ((n) << 4)`, from which a header puts its named words together.
import type { Constant, ConstantGroup } from '../program/api.js';

/** A macro and what follows its name. */
export interface Definition {
  readonly name: string;
  readonly text: string;
}

/** A field that nearly every word sets says what the word is, and cannot be added to another. */
const OPTIONAL = 0.7;

function shiftOf({ name, text }: Definition): { name: string; shift: number }[] {
  const [, param, shifted, shift] =
    /^\((\w+)\)\((\w+)<<(\d+)\)$/.exec(text.replace(/\s/g, '').replace(/(?<=.)\((\w+)\)/g, '$1')) ?? [];
  return param !== undefined && param === shifted && Number(shift) < 31 ? [{ name, shift: Number(shift) }] : [];
}

/** For each family of words, the settings of its optional fields, such as `DEPTH(1)`. */
export function bitFields(groups: readonly ConstantGroup[], macros: readonly Definition[]): ConstantGroup[] {
  const fields = macros.flatMap(shiftOf);
  const uses = new Map(macros.map(({ name, text }) => [name, fields.filter((each) => text.includes(`${each.name}(`))]));
  const families = groups.filter(({ members }) => members.some(({ name }) => uses.get(name)?.length));
  const [first] = families;
  const words = families.flatMap(({ members }) => members.map(({ name }) => uses.get(name) ?? []));
  const members = fields.flatMap((field): Constant[] => {
    const share = words.filter((used) => used.includes(field)).length / words.length;
    const isWide =
      fields.some(({ shift }) => shift > field.shift) && fields.every(({ shift }) => shift !== field.shift + 1);
    return (share > 0 && share < OPTIONAL ? (isWide ? [1, 2] : [1]) : []).map((value) => ({
      name: `${field.name}(${value})`,
      value: value << field.shift,
    }));
  });
  if (!first || !members[0]) return [];
  const { file, line } = first;
  return [
    { name: members[0].name, form: 'fields', file, line, doc: '', members, words: families.map(({ name }) => name) },
  ];
}
