// Readings of the docs on which a false finding would rest.
import { beforeAll, expect, test } from 'vitest';
import { measureOf } from '../../../src/contracts/measures.js';
import { interplaySign } from '../../../src/findings/signs/rule.js';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { folderWith, progress } from '../../support/projects.js';

const FUNCTIONS = [
  ['Makes a page.', 'page *page_new(void)', 'return calloc(1, sizeof(page));'],
  ['Returns the number of bytes held.', 'int page_length(const page *p)', 'return p->bytes;'],
  ['Returns the number of rows.', 'int page_row_count(const page *p)', 'return p->rows;'],
  ['Zooms in.', 'void page_widen(page *p)', 'p->zoom++;'],
  ['Zooms out.', 'void page_narrow(page *p)', 'p->zoom--;'],
  [
    'Gives the margin. It is rounded whenever you widen or narrow.',
    'int page_margin(const page *p)',
    'return p->zoom;',
  ],
];

let spec;
beforeAll(async () => {
  const folder = folderWith({
    'page.h': `typedef struct page page;\n${FUNCTIONS.map(([doc, head]) => `/* ${doc} */\n${head};\n`).join('')}`,
    'page.c': `#include <stdlib.h>\n#include "page.h"\nstruct page { int bytes, rows, zoom; };
${FUNCTIONS.map(([, head, body]) => `${head} { ${body} }\n`).join('')}`,
  });
  ({ spec } = await openSubject({ folder, progress }));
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
