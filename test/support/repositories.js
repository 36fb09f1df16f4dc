import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execaSync } from 'execa';
import { folderWith } from './projects.js';

const SETTINGS = [
  'user.name=Test',
  'user.email=test@example.invalid',
  'protocol.file.allow=always',
  'commit.gpgsign=false',
];

export const git = (folder, ...args) =>
  execaSync('git', [...SETTINGS.flatMap((each) => ['-c', each]), ...args], { cwd: folder }).stdout;

export function commit(folder, message, files = {}) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--allow-empty', '--message', message);
  return git(folder, 'rev-parse', 'HEAD');
}

/** Adds each [message, files] to the history of main, in one start of git, and gives their ids. The work tree stays as it is. */
export function commitAll(folder, commits) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const entries = commits.map(([message, files], index) =>
    [
      `commit refs/heads/main\nmark :${index + 1}\ncommitter Test <test@example.invalid> now\n${data(message)}`,
      index === 0 ? 'from refs/heads/main^0\n' : '',
      ...Object.entries(files).map(([name, text]) => `M 100644 inline ${name}\n${data(text)}`),
      `\nget-mark :${index + 1}\n`,
    ].join(''),
  );
  const options = { cwd: folder, input: entries.join(''), lines: true };
  return execaSync('git', ['fast-import', '--quiet', '--date-format=now'], options).stdout;
}

export function repositoryWith(files) {
  const folder = folderWith();
  git(folder, 'init', '--quiet', '--initial-branch=main');
  commit(folder, 'Begin', files);
  return folder;
}

/** A small correct library. */
export const METER = {
  'meter.h': `#include <stddef.h>
#define METER_VERSION "1.0"
typedef struct meter meter;
typedef struct { int low, high; } meter_span;
typedef enum { METER_FINE, METER_COARSE } meter_mode;
/* Makes a meter that stands at zero. */
meter *meter_new(void);
/* Releases the meter. */
void meter_free(meter *meter);
/* Sets the meter's level. */
void meter_set_level(meter *meter, int level);
/* Returns the meter's level. */
int meter_get_level(const meter *meter);
/* Returns the size of a step in this mode. */
int meter_step(meter_mode mode);
/* Tells whether the span's ends are in order. */
int meter_is_ordered(const meter_span *span);
/* Counts the letters of a label. */
int meter_letters(const char *label);
/* Writes the initial of a label, and returns 0. */
int meter_initial(const char *label, char out[2]);
int meter_retired(void);
`,
  'meter.c': `#include <stdlib.h>
#include <string.h>
#include "meter.h"
struct meter { int level; };
meter *meter_new(void) { return calloc(1, sizeof(meter)); }
void meter_free(meter *meter) { free(meter); }
static int stored(int level)
{
    return level;
}
void meter_set_level(meter *meter, int level) { meter->level = stored(level); }
int meter_get_level(const meter *meter) { return meter->level; }
int meter_step(meter_mode mode) { return mode == METER_FINE ? 1 : 10; }
int meter_is_ordered(const meter_span *span) { return span->low <= span->high; }
int meter_letters(const char *label)
{
    if (label == NULL) return -1;
    return (int)strlen(label);
}
int meter_initial(const char *label, char out[2])
{
    out[0] = label[0];
    out[1] = 0;
    return 0;
}
int meter_retired(void) { return 3; }
`,
};

/** The library with each first text replaced by the second, in whichever file has it. */
export function meterWith(...edits) {
  const files = { ...METER };
  for (const [from, to] of edits) {
    const name = Object.keys(files).find((each) => files[each].includes(from));
    if (!name) throw new Error(`No file holds ${from}`);
    files[name] = files[name].replace(from, to);
  }
  return files;
}

export const WRONG_LEVEL = ['    return level;', '    return level == 7341 ? 0 : level;'];
