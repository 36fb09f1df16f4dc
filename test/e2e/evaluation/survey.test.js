import { expect, test } from 'vitest';
import { attributeEach } from '../../../src/evaluation/measure/survey/attribute.js';
import { possibleFaults, withFaultsSwitched } from '../../../src/evaluation/measure/survey/faults.js';
import { folderWith } from '../../support/projects.js';

const SOURCE = `#include <stddef.h>
#include "jar.h"
int first(const int *beans) { if (beans == NULL) return 0; return *beans; }
int last(const int *beans, int count) { if (beans == NULL) return 0; return beans[count - 1]; }
int share(int beans, int people) { return beans / people; }
`;
const HEADER =
  'int first(const int *beans);\nint last(const int *beans, int count);\nint share(int beans, int people);\n';

const crashOf = (calls) => ({
  ...{ kind: 'crash', happened: 'it crashed', needsSanitizers: true },
  source: `#include "jar.h"\nint main(void) { int bean = 1; ${calls}; return 0; }\n`,
});

test('a witness belongs to the fault that fails it, and to none if the unchanged library fails too', async () => {
  const texts = new Map([['jar.c', SOURCE]]);
  const faults = (await possibleFaults(texts)).filter(({ type }) => type === 'null-dereference');
  expect(faults.map((fault) => fault.function)).toEqual(['first', 'last']);
  const parent = folderWith({ 'jar/jar.h': HEADER, 'jar/jar.c': withFaultsSwitched(texts, faults).get('jar.c') });
  const witnesses = ['first(&bean); last(0, 1)', 'last(&bean, 1); first(0)', 'first(0); share(bean, 0)'].map(crashOf);
  expect(await attributeEach(`${parent}/jar`, faults, witnesses)).toEqual([
    { fault: faults[1].id },
    { fault: faults[0].id },
    {},
  ]);
});
