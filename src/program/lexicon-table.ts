// The general English of APIs, by the concept that it suggests. No word of any one library belongs here.
// Entries are separated by commas, and may be phrases. lexicon.ts matches them.

/**
 * Words of identifiers, matched as written, since `close` acts and `closed` only asks. A star stands for more letters
 * of the same word, for names that are written with no break: `*len` matches `buflen`.
 */
export const NAME_WORDS = {
  datum: 'value, val, v, x, item, key, element, elem, data, number, sample',
  emptiness: 'empty, *empty, none',
  finishes: 'finish, final, finalize, finalise, end, close, done, terminate',
  internal: 'internal, private, priv, impl, detail, details',
  stops: 'abort, exit, die, fatal, panic',
  takes: 'pop, peek, top, front, back, first, last, head, tail, dequeue, take',
  unchecked: 'raw, unsafe, unchecked, nocheck, no check',
  variant: 'n, len, length, with, ex, ext, opts, options',
  view: 'ref, reference, view, iter, iterator, cursor, slice, span, wrap, borrow, alias',
} as const;

/**
 * Words of sentences, matched by their stems, so `abort` matches "aborted". A word after `=` is matched as written,
 * where its stem is another word's too. `...` stands for up to three words.
 */
export const PROSE_WORDS = {
  aliasing: 'may overlap, can overlap, may be the same, can be the same, may alias, can alias, in place',
  anyValue: 'any number, any length, any size, any value, any amount, arbitrary, arbitrarily, unlimited, no limit',
  demand: 'must, shall, require, undefined, responsibility, precondition, assume, has to, have to, need to, make sure',
  emptiness: 'empty, none, no elements, no items, no entries, nothing',
  finishes: 'finish, =finalize, =finalizes, =finalized, =finalise, =finalises, =finalised, close',
  internal:
    'internal use, used internally, =internal only, private, not ... public, do not use, do not call, not ... called directly',
  stops: 'abort, exit, panic, terminate the program, terminate the process, does not return, never returns',
  unchecked: 'unchecked, unsafe, not check, no ... check, without ... check, not validate',
  view: 'view, refer to, point into, borrow, wrap, not copy, without copying, outlive',
} as const;
