// The general English of APIs, by the concept that it suggests. No word of any one library belongs here.
// Entries are separated by commas, and may be phrases. `@concept` takes in another concept. lexicon.ts matches them.

/**
 * Words of identifiers, matched as written, since `close` acts and `closed` only asks. For names that are written with
 * no break, `*` stands for more letters of the same word, and `?` for one: `*len` matches `buflen`. `^` and `$` tie an
 * entry to the start and the end of the name, where a number after it does not count.
 */
export const NAME_WORDS = {
  aboutBuild:
    'version, *libversion, compile flag*, compile option*, compileoption*, build info, build date, build config*, copyright',
  aboutLayout: 'sizeof, footprint, mem used, mem usage, memory used, memory usage',
  address: 'aligned, misaligned, unaligned, address',
  adds: 'add, put, insert, push, append, prepend, enqueue, unshift, offer, emplace',
  allocates: '*alloc, *allocate',
  allocator: '*alloc*',
  amount: 'n, num, count, nmemb, nitems, nelem, nelems, items',
  asks: 'get, is, has, count, list, find, read, query',
  buffer: 'buf, buff, buffer, digest, hash',
  capacity: 'capacity, cap',
  character: 'c, ch, chr, char, character, byte, delim, delimiter, quote, sep, separator',
  closes: 'close, end, finalize, finalise, done, term, terminate, *close$, *close ?$',
  compares: '*compar*, *cmp*, collate, diff',
  container: 'parent, container, list, array, tree, root',
  context: '*user*, opaque, cookie, closure, baton, priv*, arg$, ctx$, context$, data$, desc$',
  copies: 'copy, clone, dup, duplicate',
  creates: '@copies, *alloc*, *make*, *parse*, *load*, *open*, *new*',
  datum: 'value, val, v, x, item, key, element, elem, data, number, sample',
  deallocates: 'free, dealloc, deallocate',
  deallocator: '*free*, *dealloc*',
  decodes:
    'decode, dec, decompress, uncompress, inflate, decrypt, deserialize, deserialise, unpack, unescape, unquote, unmarshal, unwrap, unzip, unscramble',
  descriptor: 'fd, fildes, filedes, descriptor, socket, sock, pid, file handle, filehandle, file no, fileno',
  destination: 'dest, dst, destination, to, out, output, result, target, copy',
  diagnostic: 'err, *error*, errbuf, errmsg, errstr, strerr*, what, msg, message, reason, problem, diagnostic',
  emptiness: 'empty, *empty, none',
  encodes: 'encode, compress, deflate, encrypt, pack, serialize, serialise',
  ends: 'front, back, top, pop back, pop front',
  error: '*err*',
  fills: '*read*, recv*, *input*, fill*, source*',
  finishes: 'finish, final, finalize, finalise, end, close, done, terminate',
  flags: 'flag, flags, option, options, opts, mask',
  frees:
    'free, destroy, delete, del, release, dispose, cleanup, fini, deinit, uninit, unref, decref, *free$, *destroy$, *delete$',
  handle: 'ctx, context, handle, state, iter, iterator, self, h, obj, object, instance',
  index: 'index, idx, which, pos, position, i, at, row, column, col, id',
  initialises: 'init, initialize, initialise, *init$',
  input: 'in, input, src, source, data, str, string, text, key, msg, message, value, name, tag, s',
  internal: 'internal, private, priv, impl, detail, details',
  invalidates:
    'clear, reset, parse, load, delete, remove, erase, pop, swap, assign, resize, reserve, shrink, close, release, destroy, free',
  key: 'key, name',
  length: '@amount, @capacity, length, size, bytes, sz, cb, room, argc, *len$, *size$, *bytes$',
  lengthField: 'len, length, size, avail, available, max, count, num, n, @capacity, left, remaining',
  logs: '@error, warn*, *log*, debug*, trace*',
  lowerBound: 'lo, low, min, minimum, lower',
  measured: 'size, count, length, width, height, depth, total, sum, hash, type, kind, index, value, bound',
  mode: 'mode',
  notTheCount:
    'max, min, @capacity, byte, bytes, bucket, buckets, block, elem, element, item, key, value, free, alloc, memory, mem, total, ref, encoded, serialized, serialised, packed, buffer, error, hit, miss',
  opens: '*open*',
  parses: 'parse',
  path: '*path*, *filename*, file name, fname, ^file$, ^dir$',
  prints: 'print, format, fmt, stringify, render, dump, dumps, serialize, serialise, @text',
  progress: 'avail*, remain*, left, used, total, written',
  rangeEnd: 'end, last, limit, stop',
  rangeStart: 'start, begin, first',
  reallocates: '*realloc$, *reallocate$',
  reallocator: '*realloc*',
  removes: 'remove, delete, del, erase, unset, discard, detach, unlink, rm, invalidate',
  replaces: 'replace',
  reports:
    'get, is, has, count, size, length, type, kind, empty, peek, print, dump, dumps, string, str, value, name, capacity, error, used, len, *tell$, *eof$, *len$',
  saves: '@prints, write, save, export, emit',
  setsUp: '@initialises, setup, create, new, open',
  size: 'size, count, length, len, cardinality, nr',
  status: '@error, status',
  stopWord:
    'the, and, but, for, with, that, this, when, then, than, was, are, were, has, have, its, not, from, into, should, does',
  stops: 'abort, exit, die, fatal, panic',
  success: 'ok, success, noerror',
  takes: 'pop, peek, top, front, back, first, last, head, tail, dequeue, take',
  takesInput: '*write*, *parse*, *update*, *append*, *feed*, *send*, *put*, *add*, *set*',
  text: 'str, string, cstr, text',
  truth: 'bool, boolean, is, enable, enabled, on, use, allow, recurse, recursive',
  unchecked: 'raw, unsafe, unchecked, nocheck, no check',
  upperBound: 'hi, high, max, maximum, upper',
  variant: 'n, len, length, with, ex, opts, options, buffered, case, sensitive',
  version: 'ver, vernum, version',
  view: 'ref, reference, view, iter, iterator, cursor, slice, span, wrap, borrow, alias',
  writes: '*write*, send*, sink*',
} as const;

/**
 * Words of sentences, matched by their stems, so `abort` matches "aborted". A word after `=` is matched as written,
 * where its stem is another word's too. `...` stands for up to three words.
 */
export const PROSE_WORDS = {
  adjustment:
    'ignore, no effect, does nothing, no op, lowercase, uppercase, lower case, upper case, fold, trim, strip, limited to, at most, at least, treated as, taken as, count as, =means, =selects, default, replaced by, replaced with, convert, hint, adjust, minimum, maximum, skip, omit, collapse, become, stored as, restrict, never less, never more, never below, never above',
  aliasing: 'may overlap, can overlap, may be the same, can be the same, may alias, can alias, in place',
  anyValue: 'any number, any length, any size, any value, any amount, arbitrary, arbitrarily, unlimited, no limit',
  borrowed:
    'not be freed, not free, never free, not be released, not release, belongs to the, owned by the, static string, static buffer, static storage, valid until, valid only until',
  callerOwns:
    'caller must, caller should, caller is responsible, caller owns, caller frees, belongs to the caller, owned by the caller, must be freed, should be freed, to be freed, must be released, should be released, to be released',
  clamping: 'clamp, saturate, =capped, limited to, restricted to, clip',
  counts: 'number of, how many',
  crash: 'crash, segfault, segmentation, sigsegv, sigbus, sigfpe, sigabrt, sigill, core dump',
  demand:
    'must, shall, require, undefined, responsibility, precondition, assume, has to, have to, need to, make sure, should, may not, only be called, only be used, only valid, only call, only after, not call, not be called',
  duplicates:
    'duplicate, first match, first occurrence, first element, first entry, first item, first one, one occurrence, multiset, multimap, more than once, several',
  emptiness: 'empty, none, no elements, no items, no entries, nothing',
  equivalence:
    'case insensitive, ignore, regardless, irrespective, without regard, any order, no particular order, order does not matter, tolerance, epsilon, normalize, normalise, canonical, equivalent',
  eviction:
    'evict, expire, least recently, lru, overwrite ... old, overwrite ... oldest, drop, discard, make room, forget, false positive, probabilistic',
  exception:
    'not apply, not hold, =exception, =except, however, override, precedence, instead, special case, this is not',
  failure:
    'error, fail, failure, unsuccessful, invalid, illegal, malformed, bad, wrong, corrupt, too small, too short, too long, too large, too big, too little, too many, not fit, not enough, insufficient, out of range, out of bounds, out of memory, overflow, =full, exceed, can not, could not',
  finishes: 'finish, =finalize, =finalizes, =finalized, =finalise, =finalises, =finalised, close',
  grows: 'grow, enlarge, expand, resized as, resized automatically',
  handles: 'throw, empty, grow, resize, insert, create, swap, either order, out of range, out of bounds',
  internal:
    'internal use, used internally, =internal only, private, not ... public, do not use, do not call, not ... called directly',
  loss: 'clamp, saturate, lossy, lose, lost, loss, truncate, =rounded, =rounds, =rounding, approximate, approximation, =precision, significant digits, significant figures, decimal places, drop, discard, not preserve, not be preserved, not kept, not be kept, not retain, not stored, not saved, not round trip, normalize, normalise, canonical, modulo, =wrap, =wraps, low ... bits, lowest ... bits, =masked, quantize, quantise, nearest, =capped, silently, only the first, only the low, cut short, cut off, cut to, cut at, =reduced',
  noGuarantee:
    'undefined, unspecified, meaningless, garbage, unpredictable, unchecked, not checked, no check, no ... checking, at your own risk, unsafe',
  noMemory:
    'out of memory, memory runs out, memory ran out, memory has run out, memory is exhausted, memory is short, allocation fail, allocation failure, allocation error, not enough memory, no memory, not allocate, not be allocated, insufficient memory, oom',
  otherResults: 'other, another, etc, such as, any error, error code, error of, error from, same as, see',
  outOfRange:
    'out of range, out of bounds, outside, past the end, beyond, too large, too big, too small, invalid, no such, not exist',
  readOnly:
    'not modify, not change, not alter, never modify, never change, never alter, without modifying, without changing, without altering, without removing, without consuming, read only',
  releasing: 'free, freed, release, destroy, delete, deallocate',
  stops: 'abort, exit, panic, terminate the program, terminate the process, does not return, never returns',
  storage: '=bytes, =characters, =chars, =bits, =slots, =buckets',
  success: 'success, successful, successfully, succeed, succeeded, ok, no error, done',
  threads: 'thread, threadsafe, concurrent, reentrant, mutex, signal handler',
  unchanged:
    'unchanged, unmodified, untouched, unaffected, intact, alone, as it was, as it is, as they were, as they are, as before, change nothing, modify nothing, store nothing, write nothing, add nothing, consume nothing, nothing happens, nothing ... changed, nothing ... modified, nothing ... stored, nothing ... written, nothing ... added, nothing ... consumed, not change, not modify, not be changed, not be modified, not altered, never change, never modify, no effect, no change, without changing, without modifying, all or nothing',
  unchecked: 'unchecked, unsafe, not check, no ... check, without ... check, not validate',
  view: 'view, refer to, point into, borrow, wrap, not copy, without copying, outlive',
} as const;

/**
 * The words of the grammar that reads conditions, each with the other ways to say it. They are matched as written, the
 * longest first, so that rewordings of a sentence come to the same words.
 */
export const CLAUSE_WORDS = {
  '<': 'less than, smaller than, lower than, fewer than, below, strictly less than',
  '<=': '≤, at most, up to, less than or equal to, less or equal to, smaller than or equal to, equal to or less than, no more than, no greater than, no larger than, no bigger than, no higher than, a maximum of',
  '==': '=, equal to, equal, equals, exactly',
  '>': 'greater than, more than, larger than, bigger than, higher than, above, past, beyond, exceed, exceeds, strictly greater than',
  '>=': '≥, at least, greater than or equal to, greater or equal to, larger than or equal to, more than or equal to, equal to or greater than, no less than, no smaller than, no fewer than, at or past, at or beyond, at or after, at or above, a minimum of',
  '*': '×, times, multiplied by',
  '+': 'plus',
  '..': '..., …, through, thru',
  '0': 'zero',
  '1': 'one',
  '2': 'two',
  argument: 'parameter, pointer, value',
  buffer: 'array, block, vector',
  bytes: 'byte, octets, characters, character, chars',
  elements: 'element, items, item, entries, values, slots, samples, numbers, integers, ints, floats, doubles, pointers',
  empty: '"", empty string',
  hold: 'have room for, has room for, have space for, has space for, room for, space for, storage for, enough for, enough to hold, enough to store, able to hold, accommodate, contain, contains, holds, holding, containing, point to, points to, pointer to',
  if: 'when, whenever, iff, if and only if, in case, in case of, on, upon, given',
  in: 'within, inside',
  inclusive: 'inclusively, included, both inclusive, both included',
  is: 'are, was, be, does, do, lie, lies, falls, fall, stay, stays',
  length: 'size, count',
  must: 'should, shall, has to, have to, needs to, need to, is required to, is expected to, is assumed to',
  'must-not': "must not, must never, should not, shall not, may not, cannot, can not, ca n't, must n't, should n't",
  negative:
    'negative number, negative value, negative integer, negative error code, negative error, negative code, negative errno, negative errno value, negative error number, negative status',
  'non-negative': 'nonnegative, non negative',
  'non-null': 'non-null pointer, non-null value',
  'non-zero': 'nonzero, non-zero value, nonzero value, non-zero error code, non-zero number, non-zero integer',
  not: "n't, never",
  null: 'nullptr, null pointer',
  'or-less': 'or less, or fewer, or smaller, or lower',
  'or-more': 'or more, or greater, or larger, or higher',
  otherwise: 'else, or else',
  'out-of-range': 'out of range, out of bounds, out-of-bounds',
  outside: 'outside of, out of',
  positive: 'positive number, positive value, positive integer, strictly positive',
  range: 'interval, range of',
  requires: 'require, needs, assumes, expects, must ensure, must make sure, must guarantee',
  returns:
    'return, gives, give, yields, yield, will return, shall return, fails with, results in, result is, return value is, result will be, return value will be, returned value is, result lies, result ranges',
  the: 'a, an, its, this, the given, the specified',
  unless: 'only if, only when',
  usually:
    'typically, normally, often, sometimes, generally, roughly, approximately, may, might, can, could, would, formerly, used to',
} as const;
