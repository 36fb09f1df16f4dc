import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const DIST = fileURLToPath(new URL('dist/', import.meta.url));

/** Ends the output with one plain line of totals. */
const totals = {
  onTestRunEnd(modules, errors) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const count = (state) => tests.filter((test) => test.result().state === state).length;
    const [passed, skipped] = [count('passed'), count('skipped')];
    const broken = modules.filter((module) => module.errors().length > 0).length;
    console.log(
      `${passed} passed, ${tests.length - passed - skipped + broken + errors.length} failed, ${skipped} skipped`,
    );
  },
};

/**
 * End-to-end tests load the compiled modules, with Node itself. Those run faster than transformed sources, and share
 * the cached builds of the command under test, which are keyed by the code that made them.
 */
const compiled = {
  resolve: { alias: [{ find: /^(\.\.\/)+src\//, replacement: DIST }] },
  server: { deps: { external: [DIST] } },
};

// Without isolation, files share a worker's modules and its resident command.
const shared = { isolate: false, testTimeout: 240_000, hookTimeout: 240_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/setup.js',
    reporters: ['default', totals],
    maxWorkers: 2,
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/unit/**/*.test.js'],
          setupFiles: 'test/support/no-programs.js',
          ...shared,
        },
      },
      {
        resolve: compiled.resolve,
        test: { name: 'e2e', include: ['test/e2e/**/*.test.js'], server: compiled.server, ...shared },
      },
    ],
  },
});
