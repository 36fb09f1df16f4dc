// Macros such as `#define DEPTH(n) ((n) << 4)`, from which a header composes its constants. Such a constant
// is called a word here.
import type { Constant, ConstantGroup } from '../../program/api.js';

/** A macro and what follows its name. */
export interface MacroDefinition {
  readonly name: string;
  readonly text: string;
}

interface ShiftedField {
  readonly name: string;
  readonly shift: number;
}

/** A field is optional if less than this share of the words set it. Only optional fields are added to other words. */
const OPTIONAL = 0.7;

function shiftOf({ name, text }: MacroDefinition): ShiftedField[] {
  const [, param, shifted, shift] =
    /^\((\w+)\)\((\w+)<<(\d+)\)$/.exec(text.replace(/\s/g, '').replace(/(?<=.)\((\w+)\)/g, '$1')) ?? [];
  return param !== undefined && param === shifted && Number(shift) < 31 ? [{ name, shift: Number(shift) }] : [];
}

function settingsOf(words: readonly (readonly ShiftedField[])[], all: readonly ShiftedField[]): Constant[] {
  const fields = all.filter((field) => words.some((used) => used.includes(field)));
  return fields.flatMap((field) => {
    const isOptional = words.filter((used) => used.includes(field)).length < OPTIONAL * words.length;
    const isWide =
      fields.some(({ shift }) => shift > field.shift) && fields.every(({ shift }) => shift !== field.shift + 1);
    return (isOptional ? (isWide ? [1, 2] : [1]) : []).map((value) => ({
      name: `${field.name}(${value})`,
      value: value << field.shift,
    }));
  });
}

/** For each family of words that share a field, the settings of its optional fields, such as `DEPTH(1)`. */
export function bitFields(groups: readonly ConstantGroup[], macros: readonly MacroDefinition[]): ConstantGroup[] {
  const fields = macros.flatMap(shiftOf);
  const uses = new Map(macros.map(({ name, text }) => [name, fields.filter((each) => text.includes(`${each.name}(`))]));
  const wordsOf = (family: readonly ConstantGroup[]): ShiftedField[][] =>
    family.flatMap(({ members }) => members.map(({ name }) => uses.get(name) ?? []));
  let families: ConstantGroup[][] = [];
  for (const group of groups) {
    const own = wordsOf([group]).flat();
    const akin = families.filter((family) =>
      wordsOf(family)
        .flat()
        .some((field) => own.includes(field)),
    );
    if (own.length > 0) families = [...families.filter((family) => !akin.includes(family)), [...akin.flat(), group]];
  }
  return families.flatMap((family): ConstantGroup[] => {
    const [members, [first]] = [settingsOf(wordsOf(family), fields), family];
    const words = family.map(({ name }) => name);
    return first && members[0] ? [{ ...first, name: members[0].name, form: 'fields', doc: '', members, words }] : [];
  });
}
