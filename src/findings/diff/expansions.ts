// Whether two expansions of a macro mean the same. Its arguments are written $1, $2 and so on.

const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w$.]+|->|::|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S/g;
/** From the loosest to the tightest. */
const BINARY = [
  /^([,;{}]|return|else)$/,
  /^([?:]|(<<|>>|[-+*/%&|^])?=)$/,
  /^\|\|$/,
  /^&&$/,
  /^\|$/,
  /^\^$/,
  /^&$/,
  /^[=!]=$/,
  /^[<>]=?$/,
  /^(<<|>>)$/,
  /^[-+]$/,
  /^[*/%]$/,
];
/** Up to this level, operators do not group from the left. */
const ASSIGNMENT = 1;
const [UNARY, POSTFIX, SINGLE] = [BINARY.length, BINARY.length + 1, BINARY.length + 2];

/** A token, or the contents of a pair of round brackets. */
type TokenTree = string | readonly TokenTree[];

function nested(tokens: string[]): TokenTree[] {
  const parts: TokenTree[] = [];
  for (let token = tokens.shift(); token !== undefined && token !== ')'; token = tokens.shift())
    parts.push(token === '(' ? nested(tokens) : token);
  return parts;
}

/** How tightly the part at `index` holds its neighbours. */
function bindingAt(parts: readonly TokenTree[], index: number): number {
  const [part, previous] = [parts[index], parts[index - 1]];
  if (typeof part !== 'string') return POSTFIX;
  const followsOperand =
    previous !== undefined && (typeof previous !== 'string' || /^[\w$"'.\]]|\+\+|--/.test(previous));
  if (/^[!~]$/.test(part) || (/^([-+*&]|\+\+|--)$/.test(part) && !followsOperand)) return UNARY;
  const level = BINARY.findIndex((each) => each.test(part));
  return level < 0 ? POSTFIX : level;
}

/**
 * Without the brackets that change nothing. If `isAnyUse`, an argument may be any expression and the macro may be used
 * beside any operator, so that the brackets which guard against those stay.
 */
function plain(parts: readonly TokenTree[], isAnyUse: boolean, isWhole = false): TokenTree[] {
  return parts.flatMap((part, index): TokenTree[] => {
    if (typeof part === 'string') return [part];
    const inner = plain(part, isAnyUse);
    const levels = inner.map((each, at) =>
      isAnyUse && typeof each === 'string' && each.startsWith('$')
        ? ASSIGNMENT
        : inner.length === 1
          ? SINGLE
          : bindingAt(inner, at),
    );
    const own = inner.length === 0 ? -1 : Math.min(...levels);
    const beside = (at: number): number => (at in parts ? bindingAt(parts, at) : isWhole && isAnyUse ? UNARY : -1);
    const [left, right] = [beside(index - 1), beside(index + 1)];
    return own > left && (own > right || (own === right && own > ASSIGNMENT)) ? inner : [inner];
  });
}

/** Spaces and added brackets are no change. A lost bracket is one if some use of the macro needs it. */
export function isRespelling(old: string, now: string): boolean {
  const form = (text: string, isAnyUse: boolean): string =>
    JSON.stringify(plain(nested([...(text.match(TOKEN) ?? [])]), isAnyUse, true));
  return form(old, false) === form(now, false) && form(old, true).length <= form(now, true).length;
}
