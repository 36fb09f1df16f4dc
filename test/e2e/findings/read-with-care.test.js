// Readings of the docs on which a false finding would rest.
import { beforeAll, expect, test } from 'vitest';
import { measureOf } from '../../../src/contracts/measures.js';
import { interplaySign } from '../../../src/findings/signs/rule.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { number, refTo } from '../../../src/program/sequence.js';
import { derive } from '../../../src/relations/rules.js';
import { OracleSet } from '../../../src/search/oracles/oracle-set.js';
import { folderWith, progress } from '../../support/projects.js';

const FUNCTIONS = [
  ['Makes a page.', 'page *page_new(void)', 'return calloc(1, sizeof(page));'],
  ['Returns the number of bytes held.', 'int page_length(const page *p)', 'return p->bytes;'],
  ['Returns the number of rows.', 'int page_row_count(const page *p)', 'return p->rows;'],
  ['Makes a page with a zoom.', 'page *page_new_zoomed(int zoom)', 'page *p = page_new(); p->zoom = zoom; return p;'],
  ['Merges another page into this one.', 'void page_merge(page *p, const page *other)', 'p->rows += other->rows;'],
  ['Zooms in.', 'void page_widen(page *p)', 'p->zoom++;'],
  ['Zooms out.', 'void page_narrow(page *p)', 'p->zoom--;'],
  [
    'Gives the margin. It is rounded whenever you widen or narrow.',
    'int page_margin(const page *p)',
    'return p->zoom;',
  ],
];

let spec;
let choices;
beforeAll(async () => {
  const folder = folderWith({
    'page.h': `typedef struct page page;\n${FUNCTIONS.map(([doc, head]) => `/* ${doc} */\n${head};\n`).join('')}`,
    'page.c': `#include <stdlib.h>\n#include "page.h"\nstruct page { int bytes, rows, zoom; };
${FUNCTIONS.map(([, head, body]) => `${head} { ${body} }\n`).join('')}`,
  });
  ({ spec, choices } = await openSubject({ folder, progress }));
});

test('a count of something else is not the size of an object that has a length', () => {
  expect(measureOf(spec, 'page').name).toBe('page_length');
});

test('a tried law is doubted where the docs of the call that breaks it speak of both its functions', () => {
  const rule = { members: ['page_widen', 'page_narrow'], support: { basis: 'tried' } };
  const seenBy = (query) =>
    interplaySign(
      spec,
      rule,
      ['page_new', ...rule.members, query].map((op, id) => ({ id, op, args: [] })),
    );
  expect(seenBy('page_margin')).toMatchObject({ name: 'own-exception' });
  expect(seenBy('page_length')).toBeUndefined();
});

test('a merge is not compared with adding where the two objects were made with other options', () => {
  const { traits, rules } = new OracleSet(spec, choices);
  const mergeInto = (op, ...args) =>
    derive(
      traits,
      rules.find(({ key }) => key === 'merge(page_merge)'),
      {
        steps: [
          { id: 0, op, args },
          { id: 1, op: 'page_new', args: [] },
          { id: 2, op: 'page_merge', args: [refTo({ step: 0 }), refTo({ step: 1 })] },
        ],
        anchor: 2,
        salt: 0,
      },
    );
  expect(mergeInto('page_new')).toBeDefined();
  expect(mergeInto('page_new_zoomed', number(3))).toBeUndefined();
});
