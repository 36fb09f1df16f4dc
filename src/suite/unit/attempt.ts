// What became of each test that was proposed for a method.
import type { Probed } from './coverage.js';
import type { Runnable } from './kills.js';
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
export type Phase = (typeof PHASES)[number];

/**
 * - uncompiled: it did not build, and was not mended
 * - failed: it built, and an assertion failed or it crashed
 * - unfit: it built, but asserts nothing, varies, or does what a test may not
 * - needless: it adds no coverage and kills no mutant
 */
export type Fate = 'uncompiled' | 'failed' | 'unfit' | 'needless' | 'kept';

export interface Attempt {
  readonly method: Method;
  readonly author: 'model' | 'engine';
  name: string;
  fate: Fate;
  /** The first that it met while building, and the one that it met when run. */
  errors: ErrorKind[];
  mendedBy?: Phase;
  reason?: string;
}

/** A test that passes, and may be kept. */
export interface Candidate<T> extends Runnable {
  readonly attempt: Attempt;
  readonly probed: Probed;
  readonly test: T;
}

export function reject(attempt: Attempt, fate: Fate, reason: string, error?: ErrorKind): void {
  attempt.fate = fate;
  attempt.reason = reason;
  if (error && !(fate === 'uncompiled' && attempt.errors.length > 0)) attempt.errors.push(error);
}
