// What became of each test that was proposed for a method.
import type { TestCoverage } from './coverage.js';
import type { MeasuredTest } from './kills.js';
import type { Method } from '../../source/index/facts.js';

/** The nine patterns of CITYWALK's Table 1, then its kinds of failure at run time. */
export const ERRORS = [
  'undefined symbol',
  'access',
  'type',
  'other',
  'test setup',
  'linker',
  'syntax',
  'namespace',
  'multiple definition',
  'template',
  'assertion',
  'runtime',
] as const;
export type ErrorKind = (typeof ERRORS)[number];

export const PHASES = ['syntax-rules', 'compile-rules', 'model-fix'] as const;
type Phase = (typeof PHASES)[number];

/**
 * - uncompiled: it did not build, and was not fixed
 * - failed: it built, and an assertion failed or it crashed
 * - unfit: it built, but asserts nothing, varies, or does what a test may not
 * - needless: it adds no coverage and kills no mutant
 */
export type TestFate = 'uncompiled' | 'failed' | 'unfit' | 'needless' | 'kept';

export interface TestAttempt {
  readonly method: Method;
  readonly author: 'model' | 'engine';
  name: string;
  fate: TestFate;
  /** The first that it met while building, and the one that it met when run. */
  errors: ErrorKind[];
  mendedBy?: Phase;
  reason?: string;
}

/** A test that passes, and may be kept. */
export interface PassingTest<T> extends MeasuredTest {
  readonly attempt: TestAttempt;
  readonly probed: TestCoverage;
  readonly test: T;
}

export function reject(attempt: TestAttempt, fate: TestFate, reason: string, error?: ErrorKind): void {
  attempt.fate = fate;
  attempt.reason = reason;
  if (error && !(fate === 'uncompiled' && attempt.errors.length > 0)) attempt.errors.push(error);
}
