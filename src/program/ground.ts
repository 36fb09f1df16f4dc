/**
 * Why an invariant should hold, the strongest first.
 * - declared: the user wrote it
 * - documented: the library's docs or types say so
 * - relation: it is a promise across calls, confirmed by experiment
 * - mined: it held on many runs
 * - observed: it is this version's value
 */
export const GROUNDS = ['declared', 'documented', 'relation', 'mined', 'observed'] as const;
export type Ground = (typeof GROUNDS)[number];

/** Whether breaking it is the library's fault. What was only mined or observed may change freely. */
export const isPromised = (ground: Ground): boolean => ground !== 'mined' && ground !== 'observed';
