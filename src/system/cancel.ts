// Lets a program that uses Holdfast as a library stop a job, wherever that has got to.
import { AsyncLocalStorage } from 'node:async_hooks';

const current = new AsyncLocalStorage<AbortSignal>();

/** Once `signal` aborts, what `job` runs in the sandbox is ended, and the job rejects with the signal's reason. */
export const cancellable = <T>(signal: AbortSignal, job: () => Promise<T>): Promise<T> => current.run(signal, job);

export const cancellation = (): AbortSignal | undefined => current.getStore();

export const throwIfCancelled = (): void => cancellation()?.throwIfAborted();
