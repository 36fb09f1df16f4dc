// What triage holds against a library, and what it does not.
import { expect, test } from 'vitest';
import { dial, exitCodeOf } from '../../support/dial.js';
import { about, triaged } from '../../support/triaged.js';

test('a crash, a hang and a leak on plain input are findings, and an unchecked position is doubtful', async () => {
  const folder = dial({
    'dial.h': `/* Counts the letters of a word. */\nint dial_letters(const char *word);
/* Counts the vowels of a word. */\nint dial_vowels(const char *word);
/* Counts the digits of a word. */\nint dial_digits(const char *word);
/* Gives a prime number. */\nint dial_prime(const char *word, int index);\n`,
    'dial.c': `#include <stdlib.h>\n#include <string.h>\n#include "dial.h"
int dial_letters(const char *word) { char copy[12]; strcpy(copy, word); return (int)strlen(copy); }
int dial_vowels(const char *word) { volatile int at = 0; while (word[at]) at += word[at] != ','; return at; }
int dial_digits(const char *word) { char *volatile copy = strdup(word); if (*word == '4') { copy = NULL; return 1; } free(copy); return 0; }
int dial_prime(const char *word, int index) { static const int primes[] = {2, 3, 5, 7}; return *word == 'k' ? primes[index] : 0; }\n`,
  });
  const { findings, doubtful } = await triaged(folder, { runs: '1500' });
  expect(about(findings)).toEqual(['crash dial_letters', 'hang dial_vowels', 'leak dial_digits']);
  expect(about(doubtful).filter((each) => each !== 'crash dial_prime')).toEqual([]);
  const crash = findings.find(({ kind }) => kind === 'crash');
  expect(await exitCodeOf(crash.source, folder, '-fsanitize=address')).toBe(1);
});

test('what the docs except, in whatever words, is no finding', async () => {
  const folder = dial({
    'dial.h': `typedef struct dial dial;
/* Makes a dial. */\ndial *dial_new(void);
/* Releases it. */\nvoid dial_free(dial *dial);
/* Sets the folder. A trailing slash is removed. */\nvoid dial_set_folder(dial *dial, const char *folder);
/* Returns the folder. */\nconst char *dial_get_folder(const dial *dial);
/* Sets the name; only its first 7 bytes count. */\nvoid dial_set_name(dial *dial, const char *name);
/* Returns the name. */\nconst char *dial_get_name(const dial *dial);
/* Attaches a tag. It is not copied or compared. */\nvoid dial_set_tag(dial *dial, int tag);
/* Returns the tag. */\nint dial_get_tag(const dial *dial);
/* Returns an identical dial. */\ndial *dial_copy(const dial *dial);
/* Returns 1 if all settings match, and 0 otherwise. */\nint dial_equal(const dial *a, const dial *b);\n`,
    'dial.c': `#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "dial.h"
struct dial { char *folder, name[8]; int tag; };
dial *dial_new(void) { dial *made = calloc(1, sizeof *made); made->folder = strdup(""); return made; }
void dial_free(dial *dial) { free(dial->folder); free(dial); }
void dial_set_folder(dial *dial, const char *folder) { char *kept = strdup(folder); size_t end = strlen(kept); while (end && kept[end - 1] == '/') kept[--end] = 0; free(dial->folder); dial->folder = kept; }
const char *dial_get_folder(const dial *dial) { return dial->folder; }
void dial_set_name(dial *dial, const char *name) { char kept[8]; snprintf(kept, 8, "%s", name); strcpy(dial->name, kept); }
const char *dial_get_name(const dial *dial) { return dial->name; }
void dial_set_tag(dial *dial, int tag) { dial->tag = tag; }
int dial_get_tag(const dial *dial) { return dial->tag; }
dial *dial_copy(const dial *dial) { struct dial *made = dial_new(); dial_set_folder(made, dial->folder); dial_set_name(made, dial->name); return made; }
int dial_equal(const dial *a, const dial *b) { return !strcmp(a->folder, b->folder) && !strcmp(a->name, b->name); }\n`,
  });
  const { findings, knowledgeBase } = await triaged(folder, { runs: '20000' });
  expect(findings).toEqual([]);
  expect(knowledgeBase).toMatch(/^kind = "copy-equal"/m);
});

test('a destructor for one kind of object, a remover that minds case, and a mined entry raise no alarm', async () => {
  const folder = dial({
    'dial.h': `typedef struct dial dial;
/* Opens a dial. It is a remote one if the name is "hello". */\ndial *dial_open(const char *name);
/* Closes a dial. */\nint dial_close(dial *dial);
/* Closes a remote dial. */\nint dial_close_remote(dial *dial);
/* Adds a key. */\nvoid dial_add(dial *dial, const char *key);
/* Tells whether the key is there. */\nint dial_has(const dial *dial, const char *key);
/* Removes a key. */\nvoid dial_remove_case_sensitive(dial *dial, const char *key);\n`,
    'dial.c': `#include <stdlib.h>\n#include <string.h>\n#include <strings.h>\n#include "dial.h"
struct dial { int is_remote; char *key; };
dial *dial_open(const char *name) { dial *made = calloc(1, sizeof *made); made->is_remote = !strcmp(name, "hello"); return made; }
int dial_close(dial *dial) { free(dial->key); free(dial); return 0; }
int dial_close_remote(dial *dial) { return dial->is_remote ? dial_close(dial) : -2; }
void dial_add(dial *dial, const char *key) { free(dial->key); dial->key = strdup(key); }
int dial_has(const dial *dial, const char *key) { return dial->key && !strcasecmp(dial->key, key); }
void dial_remove_case_sensitive(dial *dial, const char *key) { if (dial->key && !strcmp(dial->key, key)) { free(dial->key); dial->key = NULL; } }\n`,
    'holdfast.contracts.toml': '[functions.dial_has]\nensures = [{ that = "result == 0", ground = "mined" }]\n',
  });
  const { findings, knowledgeBase } = await triaged(folder, { runs: '8000' });
  expect(about(findings).filter((each) => /close|remove|^contract/.test(each))).toEqual([]);
  expect(knowledgeBase).not.toMatch(/it still had to be destroyed|remove-absent/);
});
