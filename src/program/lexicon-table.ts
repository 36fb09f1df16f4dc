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
  accessor: 'get, is, has',
  address: 'aligned, misaligned, unaligned, address',
  adds: 'add, put, insert, push, append, prepend, enqueue, unshift, offer, emplace',
  allocates: '*alloc, *allocate',
  allocator: '*alloc*',
  amount: 'n, num, count, nmemb, nitems, nelem, nelems, items',
  appends: 'add, push, append, put, write, enqueue, back',
  aside: '@error, status, end*, rest, consumed, used, pos*, offset, cursor, iter*',
  asks: 'get, is, has, count, list, find, read, query',
  assigns: 'copy, assign, load, parse, swap, move',
  atAnEnd: 'append, push, prepend',
  back: 'back, last, tail, append, right',
  bound: 'bound, size, length, len, maxlen, needed, required',
  boundFiller: '@bound, max, worst, case, upper, buffer, buf, output, out, get, space',
  buffer: 'buf, buff, buffer, digest, hash',
  byPosition: 'get, at, nth, remove, erase, delete, insert, item',
  bytes: 'bytes, data, buf, buffer, mem, n, len, length, @text',
  capacity: 'capacity, cap',
  changes: '@stores, @removes, @handsOver',
  character: 'c, ch, chr, char, character, byte, delim, delimiter, quote, sep, separator',
  clamps: 'clamp',
  clears: 'clear, purge, remove all, delete all, erase all',
  closes: 'close, end, finalize, finalise, done, term, terminate, *close$, *close ?$',
  codingOption: '*key*, alphabet, table, iv, nonce, flags, base, radix, sep*, delim*',
  collection:
    'list, stack, queue, heap, set, map, table, tree, container, vector, collection, buffer, ring, deque, string, cache, pool',
  combines: 'combine',
  comparer: '*compare$, *cmp$',
  compares: '*compar*, *cmp*, collate, diff',
  configures: '@sets, @option, enable, disable, configure, reserve, resize, grow, shrink, limit, use, reset, seed',
  consumes: 'write, add, put, push, process, input',
  container: 'parent, container, list, array, tree, root',
  contents: 'empty, @peeks, @prints, data, sum',
  context: '*user*, opaque, cookie, closure, baton, priv*, arg$, ctx$, context$, data$, desc$',
  continues: '@feeds, append',
  copies: 'copy, clone, dup, duplicate',
  counted: 'n, len, length, with, size, sized, bytes, buf, mem, counted',
  creates: '@copies, *alloc*, *make*, *parse*, *load*, *open*, *new*',
  datum: 'value, val, v, item, key, element, elem, data, number, sample',
  deallocates: 'free, dealloc, deallocate',
  deallocator: '*free*, *dealloc*',
  decodes:
    'decode, dec, decompress, uncompress, inflate, decrypt, deserialize, deserialise, unpack, unescape, unquote, unmarshal, unwrap, unzip, unscramble',
  descriptor: '*fd, fildes, filedes, descriptor, socket, sock, pid, file handle, filehandle, file no, fileno',
  destination: 'dest, dst, destination, to, out, output, result, target, copy',
  diagnostic: 'err, *error*, errbuf, errmsg, errstr, strerr*, what, msg, message, reason, problem, diagnostic',
  digests: 'final, finish, finalize, finalise, digest',
  encodes: 'encode, compress, deflate, encrypt, pack, serialize, serialise',
  endOfRange: '@upperBound, @rangeEnd, to',
  ended: '*end$, done$, finished$',
  ends: 'front, back, top, pop back, pop front',
  equalityTest: '*equal*, *eq',
  equals: 'equal, equals, eq, same, identical',
  error: '*err*',
  extent: 'n, num, count, len, length, amount',
  fallback: 'def, default, dflt, fallback, otherwise, if missing, def val*, defval*, default val*',
  feeds: 'update, feed, absorb',
  filler:
    'key, item, entry, element, elem, value, val, member, to, from, in, is, of, by, at, bit, index, back, front, first, last',
  fills: '*read*, recv*, *input*, fill*, source*',
  finds: 'get, find, lookup, look, search, at, nth, fetch, peek, @tests',
  finishes: 'finish, final, finalize, finalise, end, close, done, terminate',
  flags: 'flag, flags, option, options, opts, mask',
  flushes: 'flush, finish, align',
  form: '@variant, @bytes, to, from, as, into, alloc, new, create, pretty, compact, 2, 3',
  format: 'fmt, format',
  frees:
    'free, destroy, delete, del, release, dispose, cleanup, fini, deinit, uninit, unref, decref, *free$, *destroy$, *delete$',
  front: 'front, first, head, prepend, unshift, left',
  fullness: 'empty, full',
  gets: 'get',
  handle: 'ctx, context, handle, state, iter, iterator, self, h, obj, object, instance',
  handsOver: '@pops, extract, read',
  hash: 'hash, hasher, hash value, hash code, get hash, get hash code',
  hashes: '*hash*',
  heading:
    'prototypes, declarations, definitions, functions, methods, routines, accessors, operations, interface, api, section',
  inPlace: 'set, clear, unset, reset, toggle, flip',
  index: 'index, idx, which, pos, position, i, at, row, column, col, id',
  inexact:
    'prefix, nearest, next, prev, floor, ceil, lower, upper, bound, free, default, or, longest, any, random, match, clear, zero, unset',
  initialises: 'init, initialize, initialise, *init$',
  input: 'in, input, src, source, data, str, string, text, key, msg, message, value, name, tag, s',
  inserts: 'insert',
  internal: 'internal, impl',
  invalidates:
    'clear, reset, parse, load, delete, remove, erase, pop, swap, assign, resize, reserve, shrink, close, release, destroy, free',
  involution: 'reverse, toggle, flip, negate, neg, transpose, complement, swap, not',
  key: 'key, name',
  keyOrPlace: '@key, @locates, idx',
  lastCall: '*finish$',
  length: '@amount, @capacity, length, size, bytes, sz, cb, room, argc, *len$, *size$, *bytes$',
  lengthField: 'len, length, size, avail, available, max, count, num, n, @capacity, left, remaining',
  lifetimeTotal: 'total, peak, high, lifetime',
  limit: '@capacity, limit, budget, quota, max, maximum',
  loads: 'parse, scan, read, load, loads, deserialize, deserialise, import, open',
  locates: 'index, position, pos',
  logLevel: 'log, debug, trace, warn, warning, error, info',
  logs: '@error, warn*, *log*, debug*, trace*',
  looks: 'peek, top, get',
  lowerBound: 'lo, low, min, minimum, lower',
  managesMemory: '@allocates, free, memdup',
  many: '@some, many, array, batch, bulk, multiple, multi, items, values, elements, extend, block',
  measured: 'size, count, length, width, height, depth, total, sum, hash, type, kind, index, value, bound',
  memory: 'buf, buffer, bytes, blob, mem, memory',
  merges: 'merge, union, or, combine, concat, extend, append',
  mode: 'mode',
  multiple: 'multi*, bag',
  nests:
    'push, begin, start, enter, acquire, retain, hold, save, mark, checkpoint, snapshot, increment, inc, incr, indent, undo',
  notTheCount:
    'max, min, @capacity, byte, bytes, bucket, buckets, block, elem, element, item, key, value, free, alloc, memory, mem, total, ref, encoded, serialized, serialised, packed, buffer, error, hit, miss',
  oneSided: 'less, lesser, greater, smaller, larger, lower, higher, before, after, above, below, not, or',
  opens: '*open*',
  option: 'setting, settings, option, options, opt, param, params, parameter, parameters, config, property, mode',
  output: '^out, out$, ^output$, ^result$',
  overwrites: 'set, put, store',
  parses: 'parse',
  part: 'prefix, suffix, by, front, back, n, amount',
  path: '*path*, *filename*, file name, fname, ^file$, ^dir$',
  peeks: 'peek, top, front, back, first, last',
  pops: 'pop, dequeue, take, poll',
  predicate: '@tests, is',
  prints: 'print, format, fmt, stringify, render, dump, dumps, serialize, serialise, @text',
  priority: 'prio*, *key*, score, weight, @compares',
  produces: '@encodes, write, escape',
  progress: 'avail*, remain*, left, used, total, written',
  puts: '@adds, write, emit, @encodes',
  queries: 'is, @size, print, top, front, back',
  rangeEnd: 'end, last, limit, stop',
  rangeStart: 'start, begin, first',
  reads: 'get, read, take, next, @decodes',
  reallocates: '*realloc$, *reallocate$',
  reallocator: '*realloc*',
  reference: 'reference, ref',
  removes: 'remove, delete, del, erase, unset, discard, detach, unlink, rm, invalidate',
  reorders: 'swap, fast, unordered, sorted',
  replaces: 'replace',
  replays: '@reverts, redo, history',
  reports:
    'get, is, has, count, size, length, type, kind, empty, peek, print, dump, dumps, string, str, value, name, capacity, error, used, len, *tell$, *eof$, *len$',
  resets: 'reset, clear, reinit, restart',
  resultOperand: 'r, res, dst, dest, z',
  reverts: 'undo, revert',
  revision: 'version, revision, generation, serial, sequence, seq, epoch, stamp',
  route: 'path, pointer, key',
  retains: 'ref, incref, addref, reference, retain, hold, acquire, grab, share, keep',
  saves: '@prints, write, save, export, emit',
  searches: 'find, search, index',
  seeks: 'remaining, tell, seek, skip, rewind, eof',
  sets: 'set',
  setsUp: '@initialises, setup, create, new, open',
  settles:
    'sort, normalize, normalise, canonicalize, canonicalise, canonical, simplify, reduce, trim, strip, upper, lower, upcase, downcase, toupper, tolower, dedup, dedupe, uniq, unique, clamp, truncate, clean, minify, abs, compact, sanitize, sanitise',
  shares: 'reference, borrow, borrowed, nocopy, no copy',
  shrinks: 'shrink, compact',
  side: 'writer, reader, w, r, wr, rd, encoder, decoder, enc, dec, in, out',
  single: 'one, single, item, value, element, byte, char, c',
  size: 'size, count, length, len, cardinality, nr',
  some: 'all, range, prefix, if',
  sorts: 'sort',
  stage: '@starts, @feeds, @sums, @bytes, add, write, end, ctx, state, stream, oneshot, one, shot, once, compute',
  starts: '@setsUp, start, starts, begin',
  stopWord:
    'the, and, but, for, with, that, this, when, then, than, was, are, were, has, have, its, not, from, into, should, does',
  stops: 'abort, exit, die, fatal, panic',
  stores: '@adds, @sets, store',
  streamed: 'in, input, out, output',
  success: 'ok, success, noerror',
  summing: '@combines, update, compute, buf, bytes',
  sums: '@digests, get, value, result, sum, hash',
  takes: 'pop, peek, top, front, back, first, last, head, tail, dequeue, take',
  takesInput: '*write*, *parse*, *update*, *append*, *feed*, *send*, *put*, *add*, *set*',
  takesItems: '@stores, @feeds, write, extend',
  tests: 'contains, has, exists, test, member, includes',
  text: 'str, string, cstr, text',
  ticket: 'handle, id, token, ticket, ref, mark, cursor, iter*, index, idx, slot, gen, generation, offset',
  tidies: 'reserve, shrink, rehash, compact, defrag, defragment, optimize, optimise',
  toFit: 'to, fit, capacity',
  transforms: '@encodes, enc, escape, quote, marshal, wrap, zip, scramble',
  truth: 'bool, boolean, is, enable, enabled, on, use, allow, recurse, recursive',
  unchecked: 'raw, unsafe, unchecked, nocheck, no check',
  uniqueKeys: '*set, *map, *dict, *cache, *trie, *table',
  unnests:
    'pop, cancel, abort, abandon, rollback, restore, rewind, release, leave, decrement, dec, decr, dedent, outdent, redo',
  unspecified:
    '@capacity, reserved, alloc*, memory, mem, footprint, bucket, buckets, slot, slots, load, stat, stats, statistics, hit, hits, miss, misses, err, error, errors, errno, errmsg, strerror, fail*, reject*, status, eof, id, address, ptr, ref, refs, refcount, time, clock, next, prev, iter*, cursor, foreach, each, random, rand, debug, generation, collisions, height, depth, parent, context, user, handle, offset, pending, used',
  updates: 'update, assign, replace, change',
  upperBound: 'hi, high, max, maximum, upper',
  userData: 'user, userdata, udata, ctx, context, cookie, opaque, closure, baton, priv, private, client, aux',
  valid: 'valid$, isvalid$',
  checksItself: 'valid, validate, verify, consistent, invariant, invariants, integrity, sane',
  variant: 'n, len, length, with, ex, opts, options, buffered, case, sensitive',
  verb: '@changes, @finds, @equals, @setsUp, @frees, @resets, @copies, @saves, @parses, @encodes, @decodes, @size, update, compare, cmp, sort, is, to, from',
  version: 'ver, vernum, version',
  view: 'ref, reference, view, iter, iterator, cursor, slice, span, wrap, borrow, alias',
  write: 'write',
  writes: '*write*, send*, sink*',
  written: '*writ*, needed',
} as const;

/**
 * Words of sentences, matched by their stems, so `abort` matches "aborted". A word after `=` is matched as written,
 * where its stem is another word's too. `...` stands for up to three words.
 */
export const PROSE_WORDS = {
  accident:
    'no particular order, any order, arbitrary order, internal order, different order, unspecified, =implementation, random, address, approximate, =estimate, for debugging, for diagnostics',
  adjustment:
    'ignore, no effect, does nothing, no op, lowercase, uppercase, lower case, upper case, fold, trim, strip, limited to, at most, at least, treated as, taken as, count as, =means, =selects, default, replaced by, replaced with, convert, hint, adjust, minimum, maximum, skip, omit, collapse, become, stored as, restrict, never less, never more, never below, never above',
  aliasing: 'may overlap, can overlap, may be the same, can be the same, may alias, can alias, in place',
  orderFree:
    'order does not matter, order ... irrelevant, independent of ... order, order independent, commutative, commute',
  anyValue:
    'any number, any length, any size, any value, any amount, any input, accept anything, arbitrary, arbitrarily, unlimited, no limit',
  asNew:
    'as new, as if ... new, as if ... just, as ... just, fresh, freshly, newly, initial state, original state, default state, state ... ... created, state ... ... initialized, state ... ... initialised, like a new, same as a new, equivalent to ... followed by',
  back: 'back, last, tail, the end, its end, append, newest, most recent, top of',
  borrowed:
    'not be freed, not free, never free, not be released, not release, belongs to the, owned by the, static string, static buffer, static storage, valid until, valid only until',
  byteCount:
    'number of bytes, number of characters, how many bytes, how many characters, bytes written, characters written, length',
  byteSize: '=bytes, =characters, length',
  bytewise: 'strcmp, memcmp, lexicographic, bytewise, byte by byte, byte for byte',
  callerOwns:
    'caller must, caller should, caller is responsible, caller owns, caller frees, belongs to the caller, owned by the caller, must be freed, should be freed, to be freed, must be released, should be released, to be released',
  circumstance: 'for, with, of, on, from, to, at, in, by, when',
  clamping: 'clamp, saturate, =capped, limited to, restricted to, clip',
  coarse: 'round, multiple, power, =even, odd, step, fold, =case, trim, strip',
  concatenation: 'concatenate, followed by, whole, join',
  content:
    'value, number, text, string, data, input, content, information, digit, fraction, sign, character, space, whitespace, case, lossy, precision, round trip',
  contrast: 'but, however, whereas, while, although',
  convention: 'negative, return, ascending, sorted, first in, last in',
  copying: 'copy, clone, duplicate, snapshot',
  countTaken:
    'number ... ... removed, number ... ... taken, number ... ... erased, number ... ... read, number ... ... deleted, how many ... ... removed, how many ... ... taken, how many ... ... read',
  counts: 'number of, how many',
  countsBackwards:
    'from the top, from the end, from the back, newest first, most recent, 1 based, one based, from 1, from one',
  crash: 'crash, segfault, segmentation, sigsegv, sigbus, sigfpe, sigabrt, sigill, core dump',
  cutting: 'snprintf, truncate, cut short',
  deepCopy: 'identical, equal, exact, complete, same, independent, deep',
  demand:
    'must, shall, =requires, =required, undefined, =responsibility, precondition, =assumes, =assumed, has to, have to, need to be, make sure, should, may not be, only be called, only be used, only valid, only for, only meaningful, only defined, only safe, only allowed, only call, only after, not call, not be called',
  derived: 'convert, =effective, =actual, adjusted, lowercase, uppercase, lower case, upper case',
  difference: 'but, =except, unless, unlike, instead, however',
  duplicates:
    'duplicate, first match, first occurrence, first element, first entry, first item, first one, one occurrence, multiset, multimap, more than once, several',
  duplicatesKept: 'duplicates ... allowed, duplicates ... kept, duplicates ... permitted, shadow',
  eachCall: 'each call, per call, every call, at most once, only once',
  empty: 'empty',
  emptyCase:
    '=empty, none, with no, has no, is no, are no, no elements, no items, no entries, before the first, before any, not yet, is nothing, never been, not there, not found, not present, not exist, no such, missing, absent',
  emptying:
    'remove all, remove every, drop all, discard all, forget all, forget everything, empty the, empty it, @asNew',
  endsLife:
    '@releasing, @finishes, dispose, consume, ownership, take over, steal, invalidate, no longer, not be used, not use, unref, reference, cleanup, clean up, reallocate, discard, terminate, shut down, tear down, drop, remove, =ends, commit',
  equivalence:
    'case insensitive, ignore, regardless, irrespective, without regard, any order, no particular order, order does not matter, tolerance, epsilon, normalize, normalise, canonical, equivalent',
  estimate: 'estimate, approximate, typical, usually ... enough, hint, guess',
  everGreater: 'greater than any, strictly increase, always increase, never repeat, never reuse',
  everything: 'all, every, everything, identical',
  eviction:
    'evict, expire, least recently, lru, overwrite ... old, overwrite ... oldest, drop, discard, make room, forget, false positive, probabilistic',
  exactFit: 'exactly ... ... enough, exactly ... ... sufficient, exact fit',
  exactly: 'exact, exactly, number of ... ... write, number of ... ... produce, number of ... ... take',
  exception:
    'not apply, not hold, =exception, =except, however, override, =precedence, instead, special case, this is not',
  expectation: 'expect, should, ought, supposed, instead of, rather than',
  failure:
    'error, fail, failure, unsuccessful, invalid, illegal, malformed, bad, wrong, corrupt, too small, too short, too long, too large, too big, too little, too many, not fit, not enough, insufficient, out of range, out of bounds, out of memory, overflow, =full, exceed, can not, could not',
  fallback: 'default, fall back, parent, inherit, false positive, decrement, reference count, one copy, one occurrence',
  falling: 'descending, decreasing, nonincreasing, largest, greatest, highest, maximum',
  finishes: 'finish, =finalize, =finalizes, =finalized, =finalise, =finalises, =finalised, close',
  framing:
    'message, record, packet, frame, prefix, separator, printf, fewer, delimiter, newline, an element, an item, an entry, new element, new item, new entry, a line, a field',
  front: 'front, first, head, oldest, beginning',
  grows: 'grow, enlarge, expand, resized as, resized automatically',
  halfOpen: '=exclusive, half open, =excluding',
  handles: 'throw, empty, grow, resize, insert, create, swap, either order, out of range, out of bounds',
  hidden: 'private, internal, opaque',
  idempotent:
    'idempotent, twice ... ... no effect, again ... ... no effect, second call ... no effect, twice ... harmless, again ... harmless, same as once',
  inPieces:
    'piece, chunk, incremental, split, divided, any number of times, any number of calls, repeatedly, running ... checksum, running ... crc, running ... hash, running ... sum, previous result, previous call, earlier result, earlier call, to continue',
  inclusion: '@everything, too, also, include, same, as well',
  inexact:
    'insert, would, near, nearest, closest, less, greater, smaller, larger, above, below, at least, at most, convert, ignore, modulo, mask',
  internal:
    'internal use, internal function, private function, private method, =internal only, for testing only, not ... public api, not ... public interface, not ... for use by, not ... for public use, not ... for general use, do not ... directly, not ... called directly',
  invalid: 'invalid, nan',
  inverse:
    'inverse, reverse, undo, opposite, round trip, back to, back into, parse ... back, read ... back, convert ... back, decode ... back, load ... back, =produced, written by, made by, created by, encoded by, encoded with, printed by, output of, recover, restore, =original, writes it',
  irreversible: 'extend, overflow, invalid, utf',
  joining: 'coalesce, share one, share a step, =merged, =grouped, =joined, =except, unless',
  keeping:
    'keep, kept, retain, preserve, remain, stay, survive, persist, unchanged, unaffected, alone, =except, but not, not ... reset, not ... cleared, not ... affected',
  keepsOld: 'not ... replace, not ... overwrite, not ... update, keep ... value, already, unless, duplicate',
  key: 'key, name, index, position',
  keyFolding:
    '@clamping, truncate, modulo, =wraps, =masked, =rounded, normalize, normalise, fold, trim, strip, lowercase, uppercase, only the first, only the low, treated as',
  lastingError:
    'sticky, latch, earlier error, previous error, same error, first error, error ... ... repeat, repeat ... error, error ... ... remember, error ... persist',
  layout: 'comment, layout, whitespace, white space, indentation, formatting',
  leftOut: 'not include, not count, exclude, without, plus one',
  longest: 'bytes, characters, chars, long, longer, length',
  leavesWithCaller:
    '=copied, =copies, a copy, caller keeps, caller retains, caller still owns, not take ownership, not take over, remains the caller, stays the caller',
  handling:
    '=copied, =duplicated, =stored, =owned, =returned, =used, =allowed, =accepted, =rejected, =refused, =unchanged',
  loss: 'clamp, saturate, lossy, lose, lost, loss, truncate, =rounded, =rounds, =rounding, approximate, =precision, significant digits, significant figures, decimal places, drop, discard, not preserve, not be preserved, not kept, not be kept, not retain, not stored, not saved, not round trip, normalize, normalise, canonical, modulo, =wrap, =wraps, low ... bits, lowest ... bits, =masked, quantize, quantise, nearest, =capped, silently, only the first, only the low, cut short, cut off, cut to, cut at, =reduced',
  lossless: 'equal, identical, exactly, lossless, inverse, the same value, the same object',
  merging:
    'already present, already there, already in, already a member, already exists, already contains, unique, merge, distinct, coalesce, duplicates ... ignored, duplicates ... not',
  narrowing: '=except, unless, settings are, settings stay, options are, options stay',
  negation: 'not, never, no, neither, nor, but, without, ignore, regardless, apart, other than, lifetime, ever',
  noDemand:
    '@releasing, @threads, dispose, be closed, on error, on failure, after an error, after a failure, returns false, order is, unspecified order, undefined order, which should, that should, whether ... should',
  noGuarantee:
    'undefined, unspecified, meaningless, is garbage, unpredictable, unchecked, not checked, no check, no ... checking, at your own risk, unsafe',
  noMemory:
    'out of memory, memory runs out, memory ran out, memory has run out, memory is exhausted, memory is short, allocation fail, allocation failure, allocation error, not enough memory, no memory, not allocate, not be allocated, insufficient memory, oom',
  notSize: 'return the capacity, number of bits, =allocated, =ever, fixed size',
  ofLength: 'length, len, size, terminator',
  omission:
    'ignore, strip, trim, omit, skip, collapse, replace, substitute, case insensitive, fold, become, =exception, however, can not be read, can not be parsed, can not be recovered',
  onFailure: '@failure, @refusal, false, anything but, other than, otherwise, all or nothing',
  oneOfEach:
    'replace ... ... value, replace ... ... key, replace any, overwrite ... ... value, overwrite any, already present, already there, already exists, already a member, already in',
  ordering: 'negative, less, before, precede, =ordering, =orders, sign, strcmp, memcmp',
  otherResults: 'other, another, etc, such as, any error, error code, error of, error from, same as, see, also return',
  othersKept:
    'other ... ... unchanged, other ... ... unaffected, other ... ... untouched, other ... alone, other ... remain, other ... stay, other ... keep, other ... not, no other, nothing else',
  outOfRange:
    'out of range, out of bounds, outside, past the end, beyond, too large, too big, too small, invalid, no such, not exist',
  outcome:
    'give, gave, return, get, got, print, show, say, said, yield, produce, result, output, read as, back as, become, became, is now, =as',
  outputKept: 'output is, outputs are, buffer is, out is, dst is, leave the output, leave the buffer',
  overwriting: 'replace, overwrite',
  partialFailure:
    'partial, sticky, may have been, can have been, up to the error, up to that point, stay added, remain added, unspecified state, error flag, error state, even on failure, even on error, even if it fails',
  partialOrder:
    'nan, identity, same object, address, unordered, incomparable, not symmetric, asymmetric, subset, pattern, wildcard, prefix of, partial order, relative to',
  partialReset: 'position, cursor, iterator, error, statistics, counter, flag, rewind',
  precedence: 'approximate, keep its, keep the existing, not replace, not overwrite, precedence, win, conflict, sorted',
  priority: 'priority, sorted, heap, @rising, @falling',
  pushingOut: 'evict, make room, overwrite ... oldest, drop ... oldest, discard ... oldest, lru',
  qualification: 'but, =except, without, only, also, followed by, and then',
  readOnly:
    'does not modify, does not change, does not alter, will not modify, will not change, never modify, never change, never alter, without modifying, without changing, without altering, without removing, without consuming, read only',
  readingBack: 'parse ... back, read ... back, load ... back, decode ... back, round trip',
  recency: 'recently, recency, lru, lfu, frequently used, counts as a use, move to front, promote',
  refusal: 'fail, failure, error, reject, refuse, malformed',
  rejection: 'false, anything but, other than, otherwise, reject, refuse, all or nothing',
  releasing: 'free, freed, release, destroy, delete, deallocate',
  removal: 'remove, delete, erase, unset, clear, drop, rename',
  reordering:
    'swap, order is not, not preserve, not keep, last element ... moved, last element takes, unordered, any order',
  rising: 'ascending, increasing, nondecreasing, smallest, lowest, minimum',
  rule: '@failure, @unchanged, @loss, @eviction, @equivalence, @duplicates, @noGuarantee, @demand, @convention',
  sameAs: 'same as, equivalent to, identical to, like, shorthand for, alias of, alias for, as for',
  sameContents: '@everything, same members, same elements, same items, same contents, same entries, same values',
  saysEqual:
    'true if ... ... equal, true if ... ... same, 1 if ... ... equal, 1 if ... ... same, nonzero if ... ... equal, non zero if ... ... equal, true when ... ... equal, for equality',
  shallowCopy:
    'shallow, not ... copied, not ... duplicated, not ... carried, not ... inherited, =except, without its, without the, is reset, are reset, only the',
  sharesNothing: 'share no, share nothing',
  sharing: 'share, refer',
  sideEffect: 'recent, order, statistic, counter, position, cache, remove',
  silentRefusal:
    'not ... stored, not ... added, not ... kept, not ... inserted, =ignored, silently, no effect, does nothing, =full, fewer, up to, truncate',
  retains: 'reference, refcount, ref, retain, =holds, share, owner',
  staysValid:
    'stay valid, remain valid, still valid, stay usable, remain usable, still usable, be reused, be ... again, for reuse, not ... itself, leave ... itself',
  stops: 'abort, exit, panic, terminate the program, terminate the process, does not return, never returns',
  storage: '=bytes, =characters, =chars, =bits, =slots, =buckets',
  success: 'success, successfully, succeed, succeeded, ok, no error, done',
  terminator: 'nul, null, terminator, zero byte',
  textLength: '=bytes, =digits, =characters, =chars',
  theValue: '=it, value, number, integer, valid, allowed, accept, support',
  strings: 'string, text, =characters, terminated',
  threads: 'thread, threadsafe, concurrent, reentrant, mutex, signal handler',
  tolerance:
    'tolerance, epsilon, approximate, within, =close, near, =precision, =rounded, =rounding, fuzzy, differ by, decimal, digit',
  unchanged:
    'unchanged, unmodified, untouched, unaffected, intact, alone, as it was, as it is, as they were, as they are, as before, change nothing, modify nothing, store nothing, write nothing, add nothing, consume nothing, nothing happens, nothing ... changed, nothing ... modified, nothing ... stored, nothing ... written, nothing ... added, nothing ... consumed, not change, not modify, not be changed, not be modified, not altered, never change, never modify, no effect, no change, without changing, without modifying, all or nothing',
  unchecked: 'unchecked, unsafe, not check, no ... check, without ... check, not validate',
  unset:
    '@noGuarantee, uninitialized, uninitialised, indeterminate, not ... initialize, not ... initialise, not zeroed, not cleared, without initializing, without initialising',
  upperBound: 'most, upper, enough, worst, sufficient, least, up to, may, can, never, maximum, not exact',
  validity: '1 if ... is ... valid, true if ... is ... valid, zero if ... is ... valid, nonzero if ... is ... valid',
  verbatim: 'verbatim, raw, not validate, unvalidated, as is',
  wholeLength:
    'like snprintf, as snprintf, as with snprintf, would have been written, would be written, would be needed, whole ... length, full ... length, whole ... size, untruncated, required ... size, required ... length, needed ... size, length of the whole, length of the full',
  zeroResult: 'or 0, zero if, 0 if',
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
  bytes: 'byte, octets',
  elements:
    'element, characters, character, chars, items, item, entries, values, slots, samples, numbers, integers, ints, floats, doubles, pointers',
  empty: '"", empty string',
  hold: 'have room for, has room for, have space for, has space for, room for, space for, storage for, enough for, enough to hold, enough to store, able to hold, accommodate, contain, contains, holds, holding, containing, point to, points to, pointer to',
  if: 'when, whenever, iff, if and only if, in case, in case of, on, upon, given',
  in: 'within, inside',
  inclusive: 'inclusively, included, both inclusive, both included',
  is: 'are, was, be, does, do, lie, lies, falls, fall, stay, stays',
  length: 'size, count',
  may: 'might, can, could, would',
  must: 'should, shall, has to, have to, needs to, need to, is required to, is expected to, is assumed to',
  'must-not': "must not, must never, should not, shall not, may not, cannot, can not, ca n't, must n't, should n't",
  negative:
    'negative number, negative value, negative integer, negative error code, negative error, negative code, negative errno, negative errno value, negative error number, negative status',
  'non-negative': 'nonnegative, non negative',
  'non-null': 'non-null pointer, non-null value',
  'non-zero': 'nonzero, non-zero value, nonzero value, non-zero error code, non-zero number, non-zero integer',
  not: "n't, never",
  null: 'nullptr, null pointer',
  otherwise: 'else, or else',
  'out-of-range': 'out of range, out of bounds, out-of-bounds',
  outside: 'outside of, out of',
  positive: 'positive number, positive value, positive integer, strictly positive',
  range: 'interval, range of',
  requires: 'require, needs, assumes, expects, must ensure, must make sure, must guarantee',
  returns:
    'return, gives, give, yields, yield, will return, shall return, fails with, results in, result is, return value is, result will be, return value will be, returned value is, value returned is, result lies, result ranges, return value lies, return value ranges',
  the: 'a, an, its, this, the given, the specified',
  undefined: 'undefined behaviour, undefined behavior, ub, forbidden, not allowed, not permitted',
  unless: 'only if, only when',
  usually: 'typically, normally, often, sometimes, generally, roughly, approximately, formerly, used to',
} as const;
