// What C programmers mean by their names. Every guess made from these is open to experiment.
import { hasWord, words } from '../program/words.js';

const isPlainDestroyWord = hasWord('free|destroy|delete|del|release|dispose|cleanup|fini|deinit|uninit|unref|decref');
const isDoubtfulDestroyWord = hasWord('close|end|finalize|done|term|terminate');
const isDestroyWord = (word: string): boolean => isPlainDestroyWord(word) || isDoubtfulDestroyWord(word);

export const plainlyInitialises = (name: string): boolean =>
  hasWord('init|initialize|initialise')(name) || /(?<!de|un)init\d*$/i.test(name);
export const plainlyDestroys = (name: string): boolean =>
  isPlainDestroyWord(name) || /(free|destroy|delete)$/i.test(name);
export const initialises = (name: string): boolean =>
  plainlyInitialises(name) || hasWord('setup|create|new|open|starts')(name);
export const destroys = (name: string): boolean =>
  plainlyDestroys(name) || (!initialises(name) && (isDoubtfulDestroyWord(name) || /close(_\w)?$/i.test(name)));
export const copies = hasWord('copy|clone|dup|duplicate');
export const creates = (name: string): boolean =>
  initialises(name) || copies(name) || /alloc|make|parse|load|open|new/i.test(name);
export const allocates = (name: string): boolean => /alloc(ate)?(_|$)/i.test(name);
export const reallocates = (name: string): boolean => /realloc(ate)?\d*$/i.test(name);
export const deallocates = (name: string): boolean =>
  hasWord('free|dealloc|deallocate')(name) && !hasWord('get|is|has|count|list|find|read|query')(name);
export const adds = hasWord('add|push|put|insert|append');
export const removesMember = hasWord('detach|remove|replace|unlink|delete|erase');
/** Of a method: it may destroy or move what its object holds. */
export const invalidates = hasWord(
  'clear|reset|parse|load|delete|remove|erase|pop|swap|assign|resize|reserve|shrink|close|release|destroy|free',
);
export const compares = (name: string): boolean => /(compare|cmp|collate|diff)(_?\w{0,6})?$/i.test(name);
export const reports = (name: string): boolean =>
  hasWord(
    'get|is|has|count|size|length|len|type|kind|empty|peek|print|dump|dumps|string|str|value|name|capacity|error|used',
  )(name) || /(tell|eof|len)$/i.test(name);

export const isContainer = hasWord('parent|container|list|array|tree|root');
export const isDestination = hasWord('dest|dst|destination|to|out|output|result|target|copy');
export const isInput = hasWord('in|input|src|source|data|str|string|text|key|msg|message|value|name|tag|s');
export const isBuffer = hasWord('buf|buff|buffer|digest|hash');
export const takesInput = (name: string): boolean => /write|parse|update|append|feed|send|put|add|set/i.test(name);
export const isLength = (name: string): boolean =>
  hasWord('length|size|count|n|num|bytes|sz|cb|capacity|cap|room|nmemb|nitems|nelems?|items')(name) ||
  /(len|size|bytes)\d*$|^argc$/i.test(name);
export const isCount = hasWord('count|n|num|nmemb|nitems|nelems?|items');
export const isIndex = hasWord('index|idx|which|pos|position|i|at|row|column|col|id');
export const isTruth = hasWord('bool|boolean|is|enable|enabled|on|use|allow|recurse|recursive');
export const isCharacter = (name: string): boolean =>
  /^(c|ch|chr|char|character|byte|delim|delimiter|quote|sep|separator)$/i.test(name);
export const isDescriptor = (name: string): boolean =>
  hasWord('fd|fildes|filedes|descriptor|socket|sock|pid')(name) || /file_?(handle|no)/i.test(name);
export const isPath = (name: string): boolean => /path|file_?name|fname|^file$|^dir$/i.test(name);
export const isContext = (name: string): boolean =>
  /user|opaque|cookie|closure|baton|^(arg|ctx|context|data|priv\w*)$|_(desc|arg|ctx|data)$/i.test(name);
export const isHandle = hasWord('ctx|context|handle|state|iter|iterator|self|h|obj|object|instance');
export const isRangeEnd = (name: string, before: string): boolean =>
  hasWord('end|last|limit')(name) && hasWord('start|begin|first')(before);
export const isFlags = hasWord('flags?|options?|opts|mask');
export const isSuccess = hasWord('ok|success|noerror');

/** What is left of a destructor's name: the kind of object that it is for. */
export function stemOf(name: string): string[] {
  return words(name).filter((word) => !isDestroyWord(word) && !/^\d/.test(word));
}

/** Higher for a destructor that more likely goes with `producer`. */
export function kinship(producer: string, destructor: string): number {
  const own = words(producer);
  const fit = stemOf(destructor).reduce((score, word) => score + (own.includes(word) ? 2 : -1), 0);
  return (plainlyDestroys(destructor) ? 11 : destroys(destructor) ? 10 : 0) + fit - destructor.length / 1000;
}
