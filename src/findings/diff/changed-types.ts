// Compares what two versions declare of their types: sizes, offsets, bit-fields, typedefs and default values.
import type { TypeFact } from '../../program/api.js';

type ChangedFact = TypeFact & { readonly old: string; readonly now: string | undefined };

/** The facts of the older version that no longer hold, each placed in the newer version if that has the type. */
export function changedTypes(older: readonly TypeFact[], newer: readonly TypeFact[]): ChangedFact[] {
  // A struct or enum with no tag is known by its typedef, and keeps that name here if it gains a tag.
  const renamed = new Map(
    older.flatMap(({ name, value }) => {
      const tag = value === name ? newer.find((each) => each.name === name && each.isTag)?.value : undefined;
      return tag === undefined ? [] : [[tag, name] as const];
    }),
  );
  const asOlder = (text: string): string => text.replace(/[\w:]+/g, (word) => renamed.get(word) ?? word);
  const values = new Map(newer.map(({ subject, value }) => [asOlder(subject), asOlder(value)]));
  return older
    .filter(({ subject, value, isPrivate }) => !isPrivate && values.get(subject) !== value)
    .map((fact) => {
      const { file, line } = newer.find(({ name }) => asOlder(name) === fact.name) ?? fact;
      return { ...fact, file, line, old: fact.value, now: values.get(fact.subject) };
    });
}
