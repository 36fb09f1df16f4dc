// Calls to which a law does not apply, though their types fit it.
import { beforeAll, expect, test } from 'vitest';
import { openSubject } from '../../../src/pipeline/stages/analyze.js';
import { number, refTo, text } from '../../../src/program/sequence.js';
import { derive, instantiate } from '../../../src/relations/rules.js';
import { ApiTraits } from '../../../src/relations/traits.js';
import { folderWith, progress } from '../../support/projects.js';

const HEADER = `#include <stdbool.h>
#include <stddef.h>
/** Skips spaces, and passes one digit. Returns false on failure. */
bool scan_digit(const char *text, int *at);
/** Gives the first digit. Returns false on failure. */
bool parse_digit(const char *text, int *digit);

typedef struct note note;
note *note_new(void);
void note_free(note *n);
size_t note_length(const note *n);
/** Inserts bytes at a position. Returns false on failure. */
bool note_insert(note *n, size_t index, const char *data, size_t len);
/** Gets the byte at a position. Returns false on failure. */
bool note_get(const note *n, size_t index, int *byte);
`;

const SOURCE = `#include "note.h"
#include <stdlib.h>
#include <string.h>
bool scan_digit(const char *text, int *at) {
    if (*at < 0 || (size_t)*at > strlen(text)) return false;
    while (text[*at] == ' ') ++*at;
    return text[*at] >= '0' && text[*at] <= '9' && ++*at;
}
bool parse_digit(const char *text, int *digit) {
    if (*text < '0' || *text > '9') return false;
    *digit = *text - '0';
    return true;
}
struct note { size_t length; char bytes[64]; };
note *note_new(void) { return calloc(1, sizeof(note)); }
void note_free(note *n) { free(n); }
size_t note_length(const note *n) { return n->length; }
bool note_insert(note *n, size_t index, const char *data, size_t len) {
    if (index > n->length || len > sizeof n->bytes - n->length) return false;
    memmove(n->bytes + index + len, n->bytes + index, n->length - index);
    memcpy(n->bytes + index, data, len);
    n->length += len;
    return true;
}
bool note_get(const note *n, size_t index, int *byte) {
    if (index >= n->length) return false;
    *byte = n->bytes[index];
    return true;
}
`;

let traits;
beforeAll(async () => {
  const folder = folderWith({ 'note.h': HEADER, 'note.c': SOURCE });
  const subject = await openSubject({ folder, progress, flags: { jobs: '1' } });
  traits = new ApiTraits(subject.spec);
});

test('a failed call is held to leave an output alone, but not a cursor that it reads', () => {
  const ruleFor = (name) => instantiate(traits, { relation: 'outputs-kept', functions: [name], variant: '' });
  expect(ruleFor('parse_digit')).toBeDefined();
  expect(ruleFor('scan_digit')).toBeUndefined();
});

test('a lookup must find inserted bytes, unless there were none', () => {
  const rule = instantiate(traits, { relation: 'add-find', functions: ['note_insert', 'note_get'] });
  const caseWith = (data) => {
    const steps = [
      { id: 0, op: 'note_new', args: [] },
      { id: 1, op: 'note_insert', args: [refTo({ step: 0 }), number(0), text(data), number(data.length)] },
    ];
    return derive(traits, rule, { steps, anchor: 1, salt: 0 });
  };
  expect(caseWith('ab').sequence.checks.map(({ label }) => label)).toContain('found');
  expect(caseWith('')).toBeUndefined();
});
