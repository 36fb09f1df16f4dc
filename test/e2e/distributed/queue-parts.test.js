import { chmodSync, existsSync, readlinkSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { remoteChecker } from '../../../dist/evaluation/gym/judge/check-tasks.js';
import { writeTexts } from '../../../dist/evaluation/gym/source/files.js';
import { Checkpoints } from '../../../dist/pipeline/stages/checkpoints.js';
import { openSubject } from '../../../dist/pipeline/stages/analyze.js';
import { planFor } from '../../../dist/pipeline/stages/search.js';
import { receiveLibrary } from '../../../dist/pipeline/tasks/receive-library.js';
import { listTree } from '../../../dist/build/tree.js';
import { buildHarness } from '../../../dist/exec/harness/build.js';
import { withCleanup } from '../../../dist/program/lifetimes.js';
import { addressOf, withoutPasswords } from '../../../dist/distributed/address.js';
import { receiveSnapshot, sendSnapshot } from '../../../dist/distributed/snapshot.js';
import { Watch } from '../../../dist/distributed/worker-monitor.js';
import { decode, encode, idOf } from '../../../dist/distributed/wire.js';
import { withRunner } from '../../../dist/exec/harness/runner.js';
import { Backlog } from '../../../dist/search/backlog.js';
import { Corpus } from '../../../dist/search/corpus.js';
import { search } from '../../../dist/search/search.js';
import { SharedSlicing } from '../../../dist/search/shared/slicing.js';
import { Timekeeper } from '../../../dist/search/shared/timekeeper.js';
import { vetted } from '../../../dist/search/shared/revalidate.js';
import { contentsOf, folderWith, progress } from '../../support/projects.js';
import { METER, meterWith, WRONG_LEVEL } from '../../support/repositories.js';

const SEEDED = { seed: 10, numRuns: 200 };

/** Parcels, with no server. */
function depot() {
  const payloads = new Map();
  const put = (value) => {
    const bytes = encode(value);
    payloads.set(idOf(bytes), bytes);
    return idOf(bytes);
  };
  return {
    payloads,
    put,
    drop: (id) => payloads.delete(id),
    payload: async (id, schema) => decode(payloads.get(id), schema),
  };
}

describe('a message', () => {
  it('comes back as it was, with the order of its keys', () => {
    const key = fc.constantFrom('$', 'v', 'b', 'a', '__proto__');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.double(),
        fc.string({ unit: 'binary' }),
        fc.constantFrom(null, true, -0, Number.NaN, 'Map'),
        fc.uint16Array(),
        fc.float64Array(),
        fc.array(tie('value')),
        fc.array(fc.tuple(key, tie('value'))).map((entries) => new Map(entries)),
        fc.array(fc.tuple(key, tie('value'))).map(Object.fromEntries),
      ),
    }));
    fc.assert(
      fc.property(value, (sent) => {
        const received = decode(encode(sent), z.unknown());
        expect(received).toEqual(sent);
        expect(JSON.stringify(received)).toBe(JSON.stringify(sent));
      }),
      SEEDED,
    );
  });

  it.each([
    [Buffer.from('plain'), /not valid/],
    [deflateRawSync('{"count":'), /not valid/],
    [deflateRawSync('{"count":{"$":"Function","v":"x"}}'), /no known type/],
    [deflateRawSync(`${'['.repeat(1e5)}${']'.repeat(1e5)}`), /not valid/],
    [encode({ count: -1 }), /not valid: count: /],
  ])('that is damaged is refused (%#)', (bytes, message) => {
    expect(() => decode(bytes, z.object({ count: z.int().min(0) }))).toThrow(message);
  });
});

describe('an address', () => {
  it.each([
    ['redis://box', {}, { host: 'box', port: 6379, db: 0, password: undefined, isSecure: false }],
    [
      'rediss://me:p%2Fw@[::1]:7/3',
      {},
      { host: '::1', port: 7, db: 3, username: 'me', password: 'p/w', isSecure: true },
    ],
    ['valkey://word@box', {}, { username: undefined, password: 'word', shown: 'valkey://box:6379' }],
    ['redis://me@box', { HOLDFAST_QUEUE_PASSWORD: 'word' }, { username: 'me', password: 'word' }],
  ])('%s is read', (typed, env, address) => {
    expect(addressOf(typed, env)).toMatchObject(address);
  });

  it('never shows its password, whatever that holds', () => {
    const mark = fc.string({ unit: fc.constantFrom(...'/?#%@: 1a'.split('')) });
    fc.assert(
      fc.property(mark, mark, fc.constantFrom('', 'me'), (before, after, user) => {
        const typed = `redis://${user}:${before}Secret${after}@box:7`;
        const said = () => {
          try {
            return addressOf(typed, {}).shown;
          } catch (error) {
            return error.message + error.next;
          }
        };
        expect(said() + withoutPasswords(`unknown option '--queue=${typed}'`, [`--queue=${typed}`])).not.toMatch(
          /secret/i,
        );
      }),
      { ...SEEDED, numRuns: 2000 },
    );
  });
});

it('a library is sent as the files that the compiler reads, generated ones too, and builds elsewhere', async () => {
  const folder = folderWith({
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.16)
project(cap C)
configure_file(most.h.in most.h)
file(WRITE \${CMAKE_BINARY_DIR}/far.h "#include \\"\${CMAKE_SOURCE_DIR}/parts/least.inc\\"")
add_library(cap cap.c)
target_include_directories(cap PRIVATE \${CMAKE_BINARY_DIR})`,
    'cap.c':
      '#include "cap.h"\n#include "most.h"\n#include "far.h"\nint cap(count n) { return n > MOST ? LEAST : n; }\n',
    'cap.h': '#include "parts/count.def"\nint cap(count n);\n',
    ...{
      'most.h.in': '#define MOST 9\n',
      'parts/least.inc': '#define LEAST 1\n',
      'parts/count.def': 'typedef int count;\n',
    },
    ...{ '.gitignore': 'parts/\n', 'Holdfast.toml': '[search]\nseed = 7\n', 'holdfast.contracts.toml': '' },
    ...{ 'NOTES.md': 'Private', 'parts/plan.txt': 'Private', 'drafts/next.c': 'int next;\n' },
  });
  const { put, payload } = depot();
  const { shared, harness } = await openSubject({ folder, progress, flags: { jobs: '1' }, queue: { put } });
  const place = { jobs: 1, payload, folder: (id) => receiveSnapshot(id, payload) };
  const received = await receiveLibrary(place, shared.snapshot);
  expect(Object.keys(contentsOf(received.folder)).sort()).toEqual([
    ...['build/far.h', 'build/most.h', 'holdfast.toml'],
    ...['source/cap.c', 'source/cap.h', 'source/parts/count.def', 'source/parts/least.inc'],
  ]);
  expect(received.settings.search.seed).toBe(7);
  expect((await buildHarness(received.machine, received.library, received.api)).thunks).toEqual(harness.thunks);
});

it('a gym change that names a file which the workers lack is tried here', async () => {
  const executor = { run: async () => ({ failures: 'there' }) };
  const opened = { project: { root: folderWith() }, adapter: { tester: () => ({ test: async () => 'here' }) } };
  const tried = (text) => remoteChecker(executor, opened, ['data/rare.txt']).test(new Map([['a.c', text]]), []);
  expect([await tried('load("usual.txt");'), await tried('load("data/rare.txt");')]).toEqual(['there', 'here']);
});

describe('a snapshot', () => {
  it('holds the files of a folder, and neither keys nor what lies outside', async () => {
    const files = {
      'a.c': 'int a;',
      'src/é b.h': '',
      configure: '#!/bin/sh\n',
      big: 'x'.repeat(5 << 20),
    };
    const folder = folderWith({ ...files, '.env': 'KEY=1', 'src/.env.local': 'KEY=2', '.git/config': '' });
    chmodSync(join(folder, 'configure'), 0o755);
    utimesSync(join(folder, 'configure'), 1000, 1000);
    symlinkSync('../a.c', join(folder, 'src/near.c'));
    symlinkSync(join(folderWith({ secret: 'x' }), 'secret'), join(folder, 'far'));
    const { put, payload } = depot();
    const id = sendSnapshot({ put }, listTree(folder));
    const copy = await receiveSnapshot(id, payload);
    expect(contentsOf(copy)).toEqual({ ...files, 'src/near.c': 'int a;' });
    expect(readlinkSync(join(copy, 'src/near.c'))).toBe('../a.c');
    const [script, source] = ['configure', 'a.c'].map((name) => statSync(join(copy, name)));
    expect([script.mode & 0o100, source.mode & 0o100, script.mtimeMs < source.mtimeMs]).toEqual([0o100, 0, true]);
    utimesSync(join(folder, 'configure'), 2000, 2000);
    expect(sendSnapshot({ put }, listTree(folder))).toBe(id);
  });

  const file = (path, size = 0) => ({ path, size, isProgram: false, age: 0 });
  it.each([
    [{ files: [file('../../escaped')] }, /files.0.path: expected a path inside/],
    [{ files: [file('/escaped')] }, /expected a path inside/],
    [{ folders: ['a/../..'] }, /expected a path inside/],
    [{ folders: ['.git'] }, /expected a path inside/],
    [{ name: '..' }, /expected a path inside/],
    [{ links: [{ path: 'up', target: '..' }] }, /links.0.target/],
    [
      {
        folders: ['a', 'b'],
        links: [
          { path: 'a/top', target: '' },
          { path: 'a/top/b/up', target: '' },
        ],
      },
      /in none of its folders/,
    ],
    [{ files: [file('a')], links: [{ path: 'a', target: '' }] }, /is there twice/],
    [{ files: [file('a', 1)] }, /sizes do not add up/],
  ])('with %j is refused', async (parts, message) => {
    const { put, payload } = depot();
    const id = put({ format: 1, name: 'p', folders: [], files: [], links: [], parts: [], ...parts });
    await expect(receiveSnapshot(id, payload)).rejects.toThrow(message);
    expect(contentsOf(join(process.env.HOLDFAST_CACHE, 'snapshots', id))).toEqual({});
    expect(existsSync(join(process.env.HOLDFAST_CACHE, 'snapshots/escaped'))).toBe(false);
  });

  it('cannot have a test written through a link that its build left', async () => {
    const [tree, outside] = [folderWith(), folderWith()];
    symlinkSync(outside, join(tree, 'tests'));
    await expect(writeTexts(tree, new Map([['tests/new/witness.c', 'x']]))).rejects.toThrow(/behind a link/);
    expect(contentsOf(outside)).toEqual({});
  });
});

it('a backlog gives its outcomes in order, or else as they come', async () => {
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray([0, 1, 2, 3, 4], { minLength: 5 }), fc.boolean(), async (turns, isInOrder) => {
      const [backlog, settle, given] = [new Backlog(isInOrder), [], []];
      for (const index of turns.keys()) backlog.add(new Promise((resolve) => settle.push(() => resolve(index))));
      for (const turn of turns) {
        settle[turn]();
        await Promise.resolve();
        for (let next; (next = await backlog.next(AbortSignal.abort())) !== undefined; ) given.push(next);
      }
      expect(given).toEqual(isInOrder ? [0, 1, 2, 3, 4] : turns);
    }),
    { ...SEEDED, numRuns: 50 },
  );
});

it('each slice finds its corpus in the journal, which is sent once and does not grow without end', async () => {
  const queue = depot();
  const read = (id) => decode(queue.payloads.get(id), z.unknown());
  const executor = {
    run: async ({ journal, corpus }) => corpus.map((place) => journal.flatMap(read)[place]),
    withdraw() {},
  };
  const [slicing, contracts] = [new SharedSlicing(queue, executor, {}), {}];
  for (let index = 0; index < 60; index++) {
    const corpus = ['kept', `entry ${index}`, `entry ${index + 1}`];
    expect(await slicing.run({ corpus, dictionary: [] }, contracts)).toEqual(corpus);
  }
  const texts = [...queue.payloads.keys()].map(read).filter(Array.isArray).flat();
  expect(texts.filter((text) => text === 'kept')).toHaveLength(1);
  expect(texts.length).toBeLessThan(15);
  await slicing.close();
  expect(queue.payloads.size).toBe(0);
});

it("a worker's find counts only if it is valid and clean here, and for what it reaches here", async () => {
  const { spec, harness } = await openSubject({ folder: folderWith(METER), progress });
  const [made, handle] = [
    { id: 0, op: 'meter_new', args: [] },
    { kind: 'ref', ref: { step: 0 } },
  ];
  const [freed, read] = [
    { id: 1, op: 'meter_free', args: [handle] },
    { id: 2, op: 'meter_get_level', args: [handle] },
  ];
  const [absent, unnamed] = [
    { id: 0, op: 'system', args: [] },
    { id: 0, op: 'meter_step', args: [{ kind: 'constant', names: ['exit(1)'] }] },
  ];
  const honest = withCleanup(spec, [made, read]);
  const forged = [[made], [made, freed, read], [absent], [unnamed]].map((steps) => ({ steps, cleanup: [] }));
  const delta = {
    run: 1e9,
    finds: [...forged, { ...honest, cleanup: [{ ...absent, id: 9 }] }, honest].map((sequence) => ({
      sequence,
      features: Uint32Array.of(800_000),
      cost: 1,
      hasPrinted: false,
      outputs: [],
    })),
    verdicts: { tallies: new Map(), violations: [[absent], [unnamed], [made]].map((steps) => ({ steps })) },
  };
  const { run, finds, verdicts } = await withRunner(harness, (runner) =>
    vetted(delta, { count: 500 }, spec, new Corpus(), runner),
  );
  expect({ run, finds, violations: verdicts.violations }).toMatchObject({
    run: 500,
    finds: [{ sequence: honest }],
    violations: [{ steps: [made] }],
  });
  expect(finds[0].features.length).toBeGreaterThan(0);
  expect(finds[0].features).not.toContain(800_000);
});

it('a watch tells of a lost server and of lost workers within three beats, and gives up only when its patience ends', () => {
  const [notes, identity] = [[], { Holdfast: '1', clang: '19', processor: 'x64' }];
  const watch = new Watch({ shown: 'redis://box' }, { name: 'me', identity }, (line) => notes.push(line));
  const beats = (count, present) =>
    Array.from({ length: count }, () => {
      if (present) watch.findDifferences(present);
      return watch.tick(['setup'], 6)?.message;
    }).at(-1);
  expect(beats(9, [{ name: 'w', identity, slots: 4, declined: [] }])).toBeUndefined();
  expect([watch.figures, beats(3), notes.at(-1)]).toEqual([
    '1 worker, 4 cores',
    undefined,
    expect.stringContaining('does not answer'),
  ]);
  expect(beats(4)).toMatch(/has not answered for 6 s/);
  expect([beats(3, []), notes.slice(-3)]).toEqual([
    undefined,
    ['The queue answers again', '1 worker left: w', expect.stringContaining('No worker is there')],
  ]);
  expect(beats(4, [])).toBe('No worker is connected to redis://box.');

  // Where the only worker declines, it waits only if another has built the project before.
  const declining = [{ name: 'w', identity, slots: 1, declined: [{ from: 'me', setup: 'setup', reason: 'no flex' }] }];
  const afterService = () => beats(1, [{ ...declining[0], declined: [] }]) ?? beats(3, declining);
  expect(afterService()).toBe('No worker can do this job.\nWorker w declines: no flex');
  watch.built.add('setup');
  expect(afterService()).toBeUndefined();
});

it('what a search had broken when it was killed goes into the next one, unless the sources have changed', async () => {
  const subject = await openSubject({ folder: folderWith(meterWith(WRONG_LEVEL)), progress });
  const [plan, out] = [{ ...planFor(subject), jobs: 1 }, folderWith()];
  const first = await search(subject.spec, { ...plan, budget: { runs: 2000 } });
  await new Checkpoints(out, subject).save(first);
  const checkpoints = new Checkpoints(out, subject);
  const { violationLog } = await search(subject.spec, { ...plan, budget: { runs: 1 }, ...checkpoints.earlier() });
  expect(first.violationLog.groups().flat()).toContainEqual(expect.objectContaining({ kind: 'relation' }));
  expect(violationLog.groups().flat()).toEqual(expect.arrayContaining(first.violationLog.groups().flat()));
  expect(new Checkpoints(out, { library: { home: '/other' } }).earlier()).toEqual({});
  await checkpoints.finish();
  expect(checkpoints.earlier()).toEqual({});
});

it.each([
  ['at work all along', 0, 3000, 3100, 10_000],
  ['that began late', 0, 1000, 5000, 14_000],
  ['that came only after the deadline', 0, 0, 60_000, 70_000],
  ['that was ordered late', 4500, 400, 5000, 10_000],
])('a slice %s moves the deadline by the time in which nobody worked', (_, orderedAt, ms, now, deadline) => {
  expect(new Timekeeper().extended(10_000, orderedAt, ms, now)).toBe(deadline);
});
