// Faults that the search's own build does not show, from a run to a verdict and a fix.
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { loadFindings } from '../../../src/store/findings.js';
import { edit, fixture, folderWith, holdfast, written } from '../../support/projects.js';

let library, run, findings;
const about = (name) => findings.find(({ functions }) => functions.includes(name));
const buildsOf = ({ source }) => /Builds: (.*)\./.exec(source)?.[1];

beforeAll(async () => {
  library = folderWith({}, fixture('fickle'));
  run = await written(library, '--runs', '1000');
  ({ findings } = loadFindings(run.out));
});

describe('a run', () => {
  test.each([
    ['span_load', 'contract', 'clang -O0, gcc -O2'],
    ['level_can_rise', 'contract', 'clang -O0, gcc -O2'],
    ['word_turn', 'contract', 'clang -O0, gcc -O2'],
    ['fare_for', 'contract', 'clang -O0'],
    ['label_write', 'contract', 'clang -O0'],
    ['gate_name', 'crash', 'clang -O0 -fsanitize=address'],
    ['ink_count', 'crash', 'clang -O0 -fsanitize=address'],
    ['mark_scan', 'crash', 'clang -O0 -fsanitize=memory'],
  ])('finds the fault of %s, as a %s in %s', (name, kind, builds) => {
    expect(about(name)).toMatchObject({ list: 'findings', kind });
    expect(buildsOf(about(name))).toBe(builds);
  });

  test('lists each fault once, and nothing that differs by design', () => {
    expect(findings.map(({ reason }) => reason)).toHaveLength(8);
  });

  test('pins nothing of a function that fails in another build whatever it is given', () => {
    expect(run.text).toContain('span_new(');
    expect(run.text).not.toMatch(/label_write\(|gate_name\(|mark_scan\(/);
  });
});

describe('the printed commands', () => {
  const outcomesOf = async ({ command }) => {
    const outcomes = [];
    for (const line of command.replaceAll('/tmp/witness', join(folderWith(), 'witness')).split('\n'))
      outcomes.push(await execa(line, { shell: true, cwd: library, reject: false }));
    return outcomes;
  };

  test('of a disagreement are two, of which the first passes and the second fails', async () => {
    expect(await outcomesOf(about('span_load'))).toMatchObject([
      { exitCode: 0 },
      { exitCode: 1, stderr: expect.stringContaining('should hold') },
    ]);
  });

  test('of a report use the sanitizer that makes it', async () => {
    expect(await outcomesOf(about('gate_name'))).toMatchObject([
      { stderr: expect.stringContaining('stack-use-after-return') },
    ]);
  });
});

test('check runs a known witness in its own builds, and takes any answer that they agree on for a fix', async () => {
  const ids = ['span_load', 'mark_scan'].map((name) => about(name).id);
  for (const id of ids) await holdfast(['triage', id, '--known', '--why', 'It is real', '--out', run.out]);
  const statuses = async () => {
    const { known } = JSON.parse((await holdfast(['check', library, '--out', run.out, '--json'])).stdout);
    return ids.map((id) => known.find((each) => each.id === id).status);
  };
  expect(await statuses()).toEqual(['fails', 'fails']);
  edit(join(library, 'fickle.c'), '#ifdef MENDED', '#if 1');
  expect(await statuses()).toEqual(['passes', 'passes']);
});
