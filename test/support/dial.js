import { join } from 'node:path';
import { expect } from 'vitest';
import { openProject } from '../../src/pipeline/stages/build.js';
import { runConfined } from '../../src/system/sandbox.js';
import { folderWith, progress } from './projects.js';

export const HEADER = `#include <stddef.h>
typedef struct dial dial;
/* Makes a dial that stands at zero. */
dial *dial_new(void);
/* Releases the dial. */
void dial_free(dial *dial);
/* Sets the dial's level. */
void dial_set_level(dial *dial, int level);
/* Returns the dial's level. */
int dial_get_level(const dial *dial);
/* Sets the volume, clamped to between 0 and 11. */
void dial_set_volume(dial *dial, int volume);
/* Returns the dial's volume. */
int dial_get_volume(const dial *dial);

void dial_set_tone(dial *dial, int tone);

int dial_get_tone(const dial *dial);
/* Returns the number of notches, or -1 if steps is negative. */
int dial_notches(int steps);
`;
export const BAD_LEVEL = 'level == 16 ? 17 : level';
export const SOURCE = `#include <stdlib.h>
#include "dial.h"
struct dial { int level, volume, tone; };
dial *dial_new(void) { return calloc(1, sizeof(dial)); }
void dial_free(dial *dial) { free(dial); }
void dial_set_level(dial *dial, int level) { dial->level = ${BAD_LEVEL}; }
int dial_get_level(const dial *dial) { return dial->level; }
void dial_set_volume(dial *dial, int volume) { dial->volume = volume < 0 ? 0 : volume > 11 ? 11 : volume; }
int dial_get_volume(const dial *dial) { return dial->volume; }
void dial_set_tone(dial *dial, int tone) { dial->tone = tone == 8 ? 0 : tone; }
int dial_get_tone(const dial *dial) { return dial->tone; }
int dial_notches(int steps) { return steps < -1 ? -1 : steps / 2; }
`;

/** A library with two wrong results, or with these files in the place of its own. */
export const dial = (files = {}) =>
  join(
    folderWith(
      Object.fromEntries(
        Object.entries({ 'dial.h': HEADER, 'dial.c': SOURCE, ...files }).map(([name, text]) => [`dial/${name}`, text]),
      ),
    ),
    'dial',
  );

/** Builds a witness against a library with nothing else, and runs it. */
export async function exitCodeOf(source, library, ...flags) {
  const { machine } = await openProject({ folder: library, progress });
  const work = folderWith({ 'witness.c': source }, library);
  const confined = (...words) => runConfined(machine.sandbox, { command: words, cwd: work, write: [work] });
  const built = await confined(
    machine.toolchain.clang,
    '-Wall',
    '-Werror',
    '-DNDEBUG',
    ...flags,
    'witness.c',
    'dial.c',
    '-o',
    'witness',
  );
  expect(built.output).toBe('');
  return (await confined('./witness')).exitCode;
}
