// What `cache` and `doctor` print for a person to read.
import type { Diagnosis } from '../../pipeline/doctor.js';
import type { CacheState } from '../../system/cache-size.js';

export function cacheReport({ folder, size, cap, answers }: CacheState): string {
  const inMiB = (bytes: number): string => `${Math.round(bytes / 2 ** 20).toLocaleString('en')} MiB`;
  return `${folder} holds ${inMiB(size)} of builds, under a cap of ${inMiB(cap)}, and ${inMiB(answers)} of a model's answers.`;
}

export function doctorReport(diagnoses: readonly Diagnosis[]): string {
  return diagnoses
    .map(
      ({ state, name, detail, remedy }) => `${state.padEnd(8)}${name}: ${detail}${remedy ? `\n        ${remedy}` : ''}`,
    )
    .join('\n');
}
