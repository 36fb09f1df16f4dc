import { defineConfig } from 'vitest/config';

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
      { test: { name: 'e2e', include: ['test/e2e/**/*.test.js'], ...shared } },
    ],
  },
});
