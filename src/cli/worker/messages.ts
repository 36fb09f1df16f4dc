// Between a worker and one of its hands.
import type { Order } from '../../distributed/order.js';

export type ToProcess =
  | { readonly kind: 'order'; readonly order: Order; readonly skew: number }
  | { readonly kind: 'payload'; readonly id: string; readonly bytes: Uint8Array };

export interface Failure {
  readonly message: string;
  readonly next: string;
  readonly exitCode: number;
}

/**
 * - declined: it could not build what the tasks need, and another worker may
 * - failed: the task could not be done
 */
export type Outcome =
  | { readonly kind: 'done'; readonly bytes: Uint8Array }
  | { readonly kind: 'declined' | 'failed'; readonly failure: Failure };

export type FromProcess = Outcome | { readonly kind: 'wanted'; readonly id: string };
