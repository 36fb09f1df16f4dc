// A prompt is a file of prompts/ with {{fields}}. A paragraph whose fields are all empty is left out.
import { readFileSync } from 'node:fs';
import { packageFile } from '../../system/files.js';

/** A text goes in whole. Of a list, as many items go in as there is room for, the first before the later. */
export type Fields = Readonly<Record<string, string | readonly string[]>>;

const FIELD = /\{\{(\w+)\}\}/g;

export function templateText(name: string): string {
  return readFileSync(packageFile(`prompts/${name}.md`), 'utf8').trim();
}

function filled(template: string, values: ReadonlyMap<string, string>): string {
  const valueOf = (name: string): string => {
    const value = values.get(name);
    if (value === undefined) throw new Error(`The prompt's field ${name} was not given`);
    return value;
  };
  const isWanted = (paragraph: string): boolean => {
    const names = [...paragraph.matchAll(FIELD)].map(([, name = '']) => name);
    return names.length === 0 || names.some((name) => valueOf(name) !== '');
  };
  return template
    .split('\n\n')
    .filter(isWanted)
    .join('\n\n')
    .replace(FIELD, (_, name: string) => valueOf(name));
}

/** At most `room` characters, or undefined if the texts alone are longer. Earlier lists are served first. */
export function render(template: string, fields: Fields, room: number): string | undefined {
  const entries = Object.entries(fields);
  const lists = entries.flatMap(([name, items]) =>
    typeof items === 'string' ? [] : [{ name, items, taken: new Set<number>() }],
  );
  const values = new Map(entries.map(([name, value]) => [name, typeof value === 'string' ? value : ' ']));
  let left = room - filled(template, values).length;
  if (left < 0) return undefined;
  // No list may take more than half of what is left before the others have had their turn.
  for (const share of [0.5, 1])
    for (const { items, taken } of lists) {
      const spared = left * (1 - share);
      items.forEach((item, index) => {
        if (taken.has(index) || left - item.length - 1 < spared) return;
        taken.add(index);
        left -= item.length + 1;
      });
    }
  for (const { name, items, taken } of lists) values.set(name, items.filter((_, index) => taken.has(index)).join('\n'));
  return filled(template, values);
}
