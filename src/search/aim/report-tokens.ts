// Cuts a report into its words and values, whether it is prose, Markdown or code.

export interface ReportToken {
  readonly written: string;
  /** Without the punctuation around it. Empty for a function's name, and for what is only layout. */
  readonly bare: string;
  /** It stands between the brackets of a call. */
  readonly isArgument: boolean;
}

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"`;
const QUOTED = String.raw`${STRING}|“[^”\n]*”|(?<!\w)'[^'\n]*'(?!\w)`;
/** Its arguments may be calls too. */
const CALL = String.raw`[A-Za-z_][\w:.>-]*\((?<args>(?:${STRING}|[^()"\n]|\((?:${STRING}|[^()"\n])*\))*)\)`;
const TOKEN = new RegExp(
  String.raw`${QUOTED}|\x60(?<code>[^\x60\n]+)\x60|${CALL}|(?<empty>\b[Aa]n empty string\b)|[A-Za-z_][\w:]*(?=\()|[^\s"“\x60]+`,
  'g',
);
const ARGUMENT = new RegExp(String.raw`${QUOTED}|[[{][^\n]*?[\]}]+|[^\s"“,()]+`, 'g');
/** Fences and bullets. */
const LAYOUT = /^ *```\w*|^ *(?:[-*#>]+|\d+[.)]) (?=\S)/gm;
const BOLD = /^\*\*(?=[A-Za-z]{2})|(?<=[a-z]{2}:?)\*\*(?=:?$)/g;
/** After a call, each of these stands for "gives". Elsewhere it is no value. */
const LINK = /^(is|==?|[-=]>|[→—–])$/;
/** The labels of a form, in the words of a sentence. */
const LABELS = [
  [/^(actual|observed):?$/i, 'got'],
  [/^want(ed)?:?$/i, 'expected'],
] as const;

const word = (written: string, bare = written, isArgument = false): ReportToken => ({ written, bare, isArgument });

function bareOf(written: string): string {
  if (/^["“'`]/.test(written)) return written;
  return written.replace(/^[(&]+|(?<!\(\d+)[.,;:!?)]+$|[.,;:!?]+$/g, '').replace(/^−(?=\d)/, '-');
}

/** `names` are those of the API's functions. */
export function tokensIn(report: string, names: ReadonlySet<string>): ReportToken[] {
  const isName = (text: string): boolean => names.has(text.replace(/^`|`$/g, '').replace(/.*(::|\.|->)/, ''));
  const token = (written: string, isArgument: boolean): ReportToken => {
    const bare = bareOf(written);
    const isValueless = isName(bare) || (LINK.test(bare) && bare !== 'is');
    return word(written, isValueless ? '' : bare, isArgument);
  };
  const tokens: ReportToken[] = [];
  let isAfterCall = false;
  const read = (text: string): void => {
    for (const { 0: whole, groups: { code = '', args, empty } = {} } of text.matchAll(TOKEN)) {
      const written = whole.replace(BOLD, '');
      // Other code, such as `sin(1)`, may be a text for the library to read.
      if (code.match(/\w+(?=\()/g)?.some(isName)) {
        read(code);
        continue;
      }
      const label = isAfterCall && LINK.test(written) ? 'gives' : LABELS.find(([form]) => form.test(written))?.[1];
      if (args !== undefined) tokens.push(...(args.match(ARGUMENT) ?? []).map((each) => token(each, true)));
      else tokens.push(label ? word(label) : token(empty ? '""' : written, false));
      isAfterCall = args !== undefined;
    }
  };
  read(report.replace(LAYOUT, ''));
  return tokens;
}
