import { beforeAll, describe, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { Pinner } from '../../../src/suite/assert/invariants.js';
import { divergence } from '../../../src/program/divergence.js';
import { number, refTo } from '../../../src/program/sequence.js';
import { withRunner } from '../../../src/exec/harness/runner.js';
import { folderWith, progress } from '../../support/projects.js';

const WRITERS = {
  mark_by_zero: { type: 'int', docs: 'Returns 1 on success and 0 on failure.', good: 1, bad: 0 },
  mark_by_code: { type: 'int', docs: 'Returns 0 on success and 2 on failure.', good: 0, bad: 2 },
  mark_by_sign: { type: 'int', docs: '', good: 0, bad: -1 },
  mark_by_truth: { type: 'bool', docs: '', good: 'true', bad: 'false' },
};
const [TOO_SMALL, ENOUGH] = [2, 16];

/** Each writer begins with `first`, whether it fails or not. */
function library(first) {
  const each = (print) =>
    Object.entries(WRITERS)
      .map(([name, writer]) => print(`${writer.type} ${name}(char *out, size_t size)`, writer))
      .join('\n');
  return folderWith({
    'mark.h': `#include <stdbool.h>
#include <stddef.h>
int mark_first(const char *text);
${each((head, { docs }) => `/* Writes a mark to out. ${docs} */\n${head};`)}
`,
    'mark.c': `#include <string.h>
#include "mark.h"
int mark_first(const char *text) { return text[0]; }
${each(
  (head, { good, bad }) => `${head}
{
    if (size > 1) strcpy(out, "${first}");
    if (size < 9) return ${bad};
    strcat(out, "marked");
    return ${good};
}`,
)}
`,
  });
}

const READ = { id: 1, op: 'mark_first', args: [refTo({ step: 0, arg: 0 })] };
const CASES = Object.keys(WRITERS).flatMap((op) =>
  [TOO_SMALL, ENOUGH].flatMap((size) =>
    [[], [READ]].map((rest) => ({
      op,
      size,
      sequence: { steps: [{ id: 0, op, args: [{ kind: 'space', size }, number(size)] }, ...rest], cleanup: [] },
    })),
  ),
);

let judged;
beforeAll(async () => {
  const base = await openSubject({ folder: library('['), progress });
  const head = await openSubject({ folder: library('?'), progress });
  const sequences = CASES.map(({ sequence }) => sequence);
  const trace = ({ spec, harness }, options) => withRunner(harness, (runner) => runner.trace(spec, sequences, options));
  const [usual, disturbed, changed] = [await trace(base), await trace(base, { disturbed: true }), await trace(head)];
  const pinner = new Pinner(base.spec, new Set());
  judged = CASES.map(({ op, size, sequence }, at) => ({
    op,
    size,
    differsAt: divergence(base.spec, sequence, usual[at], changed[at])?.place,
    pinned: pinner.invariants({ sequence, usual: usual[at], disturbed: disturbed[at] }).map(({ ref }) => ref),
  }));
});

describe.each(Object.keys(WRITERS))('the buffer of %s', (name) => {
  const casesOf = (size) => judged.filter((each) => each.op === name && each.size === size);

  test('counts after a success, for a diff and for a suite', () => {
    expect(casesOf(ENOUGH)).toMatchObject([
      { differsAt: { step: 0, arg: 0 }, pinned: [{ step: 0 }, { step: 0, arg: 0 }] },
      { differsAt: { step: 1 }, pinned: [{ step: 0 }, { step: 0, arg: 0 }, { step: 1 }] },
    ]);
  });

  test('does not count after a failure, even where a later call reads it', () => {
    const ignored = { differsAt: undefined, pinned: [{ step: 0 }] };
    expect(casesOf(TOO_SMALL)).toMatchObject([ignored, ignored]);
  });
});
