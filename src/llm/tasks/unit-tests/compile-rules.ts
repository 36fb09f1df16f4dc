// The second fixing phase: what the compiler's errors show to be a wrong namespace, a wrong include or a second definition.
import { replaced } from '../../../program/c-source.js';
import { isHeader } from '../../../program/language.js';
import { identifiersIn } from '../../../program/words.js';
import type { SourceIndex } from '../../../source/index/source-index.js';
import { type TestDraft, rewritten } from '../../answers/test-draft.js';
import type { BuildError } from './build-errors.js';
import { isTest } from './print.js';

export interface NameLookup {
  readonly index: Pick<SourceIndex, 'named' | 'methods'>;
  readonly spellingOf: (path: string) => string | undefined;
  readonly isCpp: boolean;
  /** The framework's class for near values, with its namespace. */
  readonly approx?: string;
}

const byName = (table: Readonly<Record<string, string>>): Map<string, string> =>
  new Map(Object.entries(table).flatMap(([header, names]) => names.split(' ').map((name) => [name, header])));
const OF_STD = byName({
  algorithm: 'sort find find_if count count_if min max reverse equal all_of any_of fill copy',
  fstream: 'ifstream ofstream fstream',
  functional: 'function hash',
  iostream: 'cout cerr endl',
  limits: 'numeric_limits',
  memory: 'unique_ptr shared_ptr weak_ptr make_unique make_shared',
  numeric: 'accumulate iota',
  sstream: 'stringstream istringstream ostringstream',
  stdexcept: 'runtime_error logic_error invalid_argument out_of_range',
  string: 'string to_string',
  utility: 'pair make_pair move swap',
  ...Object.fromEntries(
    'array deque list map optional queue set stack string_view tuple unordered_map unordered_set variant vector'
      .split(' ')
      .map((name) => [name, name]),
  ),
});
const OF_C = byName({
  'errno.h': 'errno EINVAL ERANGE ENOMEM',
  'float.h': 'DBL_MAX DBL_MIN DBL_EPSILON FLT_MAX FLT_MIN FLT_EPSILON',
  'math.h': 'fabs sqrt pow floor ceil isnan isinf NAN INFINITY',
  'stdbool.h': 'bool true false',
  'stdint.h': [
    'SIZE_MAX',
    ...[8, 16, 32, 64].flatMap((bits) => [
      `int${bits}_t`,
      `uint${bits}_t`,
      `INT${bits}_MAX`,
      `INT${bits}_MIN`,
      `UINT${bits}_MAX`,
    ]),
  ].join(' '),
});

const UNKNOWN =
  /(?:undeclared (?:identifier|(?:library )?function)|unknown type name|no (?:member|type|template) named|incomplete type|undefined template|undefined symbol:) '?(?:const |struct )?([\w:]+)/;

/** Whatever scopes it was written with. A member's use is left alone. */
const qualified = (draft: TestDraft, name: string, whole: string): TestDraft =>
  rewritten(draft, (text) => replaced(text, new RegExp(`(?<![\\w.:]|->)(::)?(\\w+::)*${name}\\b`, 'g'), whole));

const including = (draft: TestDraft, include: string): TestDraft => ({
  ...draft,
  includes: [...new Set([...draft.includes, include])],
});

function withNameFound(
  draft: TestDraft,
  { message, code, kind }: BuildError,
  { index, spellingOf, isCpp }: NameLookup,
): TestDraft {
  const written = identifiersIn(UNKNOWN.exec(message)?.[1] ?? '').at(-1) ?? '';
  if (written === '' || draft.helpers.some((each) => each.name === written)) return draft;
  const withHeaderOf = (from: TestDraft, path: string): TestDraft => {
    const spelling = isHeader(path) ? spellingOf(path) : undefined;
    return spelling === undefined ? from : including(from, `"${spelling}"`);
  };
  if (kind === 'linker')
    return index.methods
      .filter(({ ownName }) => ownName === written)
      .reduce((from, { file }) => withHeaderOf(from, file), draft);
  if (/ named '\w+' in '/.test(message)) return draft;
  const standard = written.replace(/^basic_/, '');
  const declared = (name: string): ReturnType<typeof index.named> =>
    index
      .named(name)
      .filter(({ kind: own, owner, file }) => isHeader(file) && (owner === undefined || own === 'class'));
  // In `wrong::Name` it is the scope that the compiler does not know.
  const name =
    declared(written).length > 0 ? written : (new RegExp(`\\b${written}::(\\w+)`).exec(code)?.[1] ?? written);
  const [own] = /\bstd\b/.test(message) ? [] : declared(name);
  if (own) return withHeaderOf(isCpp ? qualified(draft, name, own.name) : draft, own.file);
  const suggested = new RegExp(`did you mean (?:simply )?'((?:::)?(?:\\w+::)*${written})'`).exec(message)?.[1];
  if (isCpp && OF_STD.has(standard) && !suggested?.includes('testing'))
    return including(qualified(draft, standard, `std::${standard}`), `<${OF_STD.get(standard)}>`);
  if (OF_C.has(written)) return including(draft, `<${OF_C.get(written)}>`);
  return suggested ? qualified(draft, written, suggested) : draft;
}

/** The same draft, if no rule applies. */
export function withCompileRules(draft: TestDraft, errors: readonly BuildError[], knowledge: NameLookup): TestDraft {
  const absent = errors.flatMap(({ message }) => /'(.*)' file not found/.exec(message)?.[1] ?? []);
  const needless = errors.flatMap(({ piece, kind }) =>
    piece && !isTest(piece) && (kind === 'multiple definition' || piece.text.startsWith('using ')) ? [piece] : [],
  );
  const kept: TestDraft = {
    ...draft,
    includes: draft.includes.filter((include) => !absent.includes(include.slice(1, -1))),
    helpers: draft.helpers.filter((helper) => !needless.includes(helper)),
  };
  const { approx } = knowledge;
  const isNear = approx !== undefined && errors.some(({ code }) => /\bApprox\b/.test(code));
  return errors.reduce(
    (from, error) => withNameFound(from, error, knowledge),
    isNear ? qualified(kept, 'Approx', approx) : kept,
  );
}
