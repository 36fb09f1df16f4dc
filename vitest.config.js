import { defineConfig } from 'vitest/config';

/** Ends the output with one plain line of totals. */
const totals = {
  onTestRunEnd(modules, errors) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const passed = tests.filter((test) => test.result().state === 'passed').length;
    const broken = modules.filter((module) => module.errors().length > 0).length;
    console.log(`${passed} passed, ${tests.length - passed + broken + errors.length} failed`);
  },
};

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    globalSetup: 'test/support/setup.js',
    reporters: ['default', totals],
    maxWorkers: 2,
    // Files share a worker's modules and its resident command.
    isolate: false,
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
