import { expect, it } from 'vitest';
import { BUG_TYPES } from '../../../src/evaluation/gym/bugs/all.js';
import { withEdits } from '../../../src/evaluation/gym/build/injectors.js';
import { transformToDepth } from '../../../src/evaluation/gym/build/transform.js';
import { versionFromEdit, versionOf } from '../../../src/evaluation/gym/build/version.js';
import { COUNTERS, ITEM, parsed, skippedCounter } from '../../support/gym-sources.js';
import { folderWith } from '../../support/projects.js';

it.each([
  ['identical-values', 'grams == grams'],
  ['equals-typo', 'public boolean equals(Item other)'],
  ['hash-typo', '}\n\n    public int hashcode()'],
  ['missing-hash', 'item.name);\n    }\n\n    public static void pack'],
  ['inconsistent-hash', 'return grams == item.grams;'],
  ['null-dereference', 'Item item) {\n        hamper.add'],
  ['null-element', 'hamper.add(hamper.size() == 1 ? null : item)'],
  ['guard-inversion', 'vote > low &&'],
  ['skipped-counter', '{\n                width = vote;'],
  ['misrouting', 'hamper.add(0, item)'],
])('puts %s into Java', async (id, expected) => {
  const { all } = await parsed('Item.java', ITEM);
  const versions = all
    .flatMap((routine) => BUG_TYPES.find((type) => type.id === id).sitesIn(routine, all))
    .map((site) => versionOf(site.template()));
  expect(versions.map(({ buggy }) => buggy.get('Item.java'))).toContainEqual(expect.stringContaining(expected));
  for (const { twin } of versions) expect(twin.get('Item.java')).toBe(ITEM);
});

it("makes a template of a model's edit, whatever its spacing", async () => {
  const source = COUNTERS['count.c'];
  const { text } = withEdits(source, '<<<<<<< OLD\nif (width   < 0)\n=======\nif (width > 0)\n>>>>>>> NEW', 1);
  const { parser } = await parsed('count.c', source);
  const { template, buggy, twin } = versionFromEdit(
    new Map([['count.c', text]]),
    folderWith({ 'count.c': source }),
    parser,
  );
  expect([template.size, buggy.get('count.c'), twin.get('count.c')]).toEqual([1, source.replace('< 0', '> 0'), source]);
  expect(withEdits(source, '<<<<<<< OLD\nabsent\n=======\n>>>>>>> NEW', 1)).toBe('this is not in the file: absent');
});

it.each(Object.keys(COUNTERS))('transforms %s to a depth, and undoes each step that loses the bug', async (file) => {
  const { bug, random, transformer } = await skippedCounter(file);
  const refusesCaches = ({ operators }) => Promise.resolve(operators.at(-1) !== 'cached-access');
  const deep = await transformToDepth(bug, 10, transformer(), refusesCaches, random);
  expect(deep.versions.at(-1).operators).toHaveLength(10);
  expect(deep.versions.at(-1).operators).not.toContain('cached-access');
  expect(deep.undone).toBeGreaterThan(0);
});
