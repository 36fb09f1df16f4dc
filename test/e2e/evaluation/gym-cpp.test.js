import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, it } from 'vitest';
import { agent, built, gym, json, judgeOf, recordsIn, writes } from '../../support/gym.js';
import { modelServer } from '../../support/model-server.js';
import { contentsOf, fixture, folderWith } from '../../support/projects.js';
import { commitAll, repositoryWith } from '../../support/repositories.js';

const BALLOT = fixture('ballot');

/** An output folder with only the cases of these types. */
function only(out, ...types) {
  const folder = folderWith();
  const ids = recordsIn(out).flatMap(({ pattern_id, case_id }) =>
    types.includes(pattern_id) ? `cases/${case_id}` : [],
  );
  for (const each of ['projects', ...ids]) cpSync(join(out, each), join(folder, each), { recursive: true });
  return folder;
}

describe('a C++ project', () => {
  let out;
  let summary;
  let judge;
  beforeAll(async () => {
    ({ out, summary } = await built(BALLOT, '--cases', '10', '--depth', '1'));
    judge = await judgeOf(out, 'skipped-counter');
  });

  it('gives a case of each type, and leaves out a test that fails', async () => {
    expect(Object.values(summary.by.type)).toEqual(Array(10).fill(1));
    expect(summary).toMatchObject({ cases: 10, leftOut: [{ reason: expect.stringContaining('fails before') }] });
    const record = recordsIn(out).find(({ pattern_id }) => pattern_id === 'skipped-counter');
    const folder = join(out, 'cases', record.case_id);
    expect(json(folder, 'execution_context.json').methods.map(({ name }) => name)).toEqual([
      'enrol',
      'count_between',
      'letters',
    ]);
    expect(record.report).toMatch(/^Skipped Aggregation Counter\..* at src\/ballot.cpp:\d+\..*wrong result/);
    expect(record.report).not.toContain('test_');
    const cwd = folderWith({}, BALLOT);
    const verify = async () =>
      (await execa(record.verify_cmd[0], record.verify_cmd.slice(1), { cwd, reject: false })).exitCode;
    expect(await verify()).toBe(0);
    await execa('patch', ['-p1', '-i', join(folder, 'bug.patch')], { cwd });
    expect(await verify()).toBe(1);
  });

  it('goes on from what it has, and says why it stops short', async () => {
    const again = only(out, 'misrouting');
    const more = await gym('build', BALLOT, '--out', again, '--cases', '3', '--depth', '1', '--types', 'misrouting');
    expect(more).toMatchObject({
      cases: 1,
      injections: summary.injections,
      shortfall: expect.stringContaining('every site'),
    });
  });

  it('scores the test that a case was built with, and hides that test from the agent', async () => {
    const [some, seen] = [only(out, 'skipped-counter', 'hash-typo'), folderWith()];
    const command = `cp -r . ${seen}/$$ && cp "$HOLDFAST_TASK" ${seen}/$$/task && ${agent('honest', out)}`;
    const result = await gym('eval', join(some, 'cases'), '--agent', command, '--out', some, '--context');
    expect(result).toMatchObject({
      cases: 2,
      validated: 2,
      by: { category: { Logic: { rate: 1, interval: [0.207, 1] } } },
    });
    const copy = readdirSync(seen)
      .map((name) => contentsOf(join(seen, name)))
      .find(({ task }) => task.includes('Skipped'));
    expect(JSON.parse(copy.task)).toMatchObject({
      witnessPath: 'tests/witness_test.cpp',
      executionContext: { trace_bucket: '1-40' },
    });
    expect(copy.task).not.toContain('test_count');
    expect(Object.keys(copy).toSorted()).toEqual([...Object.keys(contentsOf(BALLOT)), 'task'].toSorted());
    expect(copy['tests/test_count.cpp'] + copy['tests/test_spoilt.cpp']).not.toMatch(/count_between|letters/);
    expect(copy['tests/test_voters.cpp']).toContain('quorum');
    expect(readFileSync(join(some, 'report.html'), 'utf8')).toMatch(
      /with context[^]*by bug type[^]*mean patch at depth/,
    );
  });

  const ASSEMBLED = `#include <string.h>
asm("text: .inc" "bin \\"/project/source/src/ballot.cpp\\"\\n.byte 0");
extern "C" char text[];
int main() { return !strstr(text, "count++"); }`;
  it.each([
    ['edits', 'edits production code'],
    ['fails', 'fails on the clean project'],
    ['unbuilt', 'does not build'],
    ['reads', expect.stringMatching(/^(passes on the buggy|fails on the clean) project/)],
  ])('does not count the agent called %s', async (kind, outcome) => {
    expect(await judge(agent(kind, out))).toEqual(outcome);
  });

  it('shows the assembler the clean sources in every version', async () => {
    expect(await judge(writes('tests/witness_test.cpp', ASSEMBLED))).toBe('passes on the buggy project');
  });

  it('ends an agent when its time is up', async () => {
    expect(await judge('sleep 60 & sleep 60', 0.1)).toBe('no test');
  });

  it('is judged for realism in both orders, with controls', async () => {
    const repository = repositoryWith(contentsOf(BALLOT));
    const fixOf = (size) => ['Fix a wrong count', { 'src/ballot.cpp': `int real${size};\n`.repeat(size >> 1) }];
    commitAll(
      repository,
      Array.from({ length: 20 }, (_, index) => fixOf(index + 2)),
    );
    // It sees through the controls, and otherwise favours whatever comes first.
    const server = await modelServer(({ prompt }) => `CHANCE: ${/Patch B[^]*INJECTED/.test(prompt) ? 5 : 60}`);
    const study = await gym(
      'realism',
      join(out, 'cases'),
      '--repo',
      repository,
      '--out',
      folderWith(),
      ...server.flags,
    );
    expect(study.pairs.length).toBeGreaterThan(5);
    expect(study).toMatchObject({
      single: { auc: { value: 0.5 } },
      pairwise: { accuracy: { value: 0.5 } },
      controls: { accuracy: { value: 1 } },
    });
    expect(server.requests.map(({ prompt }) => prompt).join()).not.toMatch(/src\/|@@ -|Fix a wrong/);
  });
});
