// A C++ operation is named by its qualified signature, and a typed call by its types. Guesses and test names want it as one identifier.

const OPERATORS: Readonly<Record<string, string>> = {
  '==': 'equals',
  '!=': 'differs',
  '<': 'less',
  '>': 'greater',
  '<=': 'atMost',
  '>=': 'atLeast',
  '<=>': 'order',
  '=': 'assign',
  '[]': 'subscript',
  '()': 'call',
  '!': 'not',
  '~': 'invert',
  '<<': 'shiftLeft',
  '>>': 'shiftRight',
  '+': 'plus',
  '-': 'minus',
  '*': 'times',
  '/': 'over',
  '%': 'modulo',
  '&': 'bitAnd',
  '|': 'bitOr',
  '^': 'bitXor',
  '&&': 'and',
  '||': 'or',
  '++': 'increment',
  '--': 'decrement',
};
const CPP_NAME = /^[A-Za-z_][\w<>,* ]*::|^(operator\W+|\w+(<.*>)?)\(.*\)( const| as .*)?$|^operator\W+$/;
const OPERATOR = /\boperator ?(\(\)|\[\]|[-+*/%&|^~!=<>]+)/;

const withoutTemplates = (text: string): string => {
  const shorter = text.replace(/<[^<>]*>/g, '');
  return shorter === text ? text : withoutTemplates(shorter);
};

function parts(name: string): { scopes: string[]; own: string; signature: string } {
  const worded = name
    .replace(OPERATOR, (_, sign: string) => OPERATORS[sign] ?? `${OPERATORS[sign.slice(0, -1)]}Assign`)
    .replace(/\boperator /, 'to ');
  const [, qualified = '', signature = ''] = /^([^(]*)(.*)$/s.exec(withoutTemplates(worded)) ?? [];
  const scopes = qualified.replace(/(?<=\bto ).*::/, '').split('::');
  return { own: scopes.pop() ?? '', scopes, signature };
}

/** The last part of a name: `ns::Set::insert(int)` gives `insert`, and a constructor gives `new`, `copy` or `move`. */
export function ownName(name: string): string {
  if (!CPP_NAME.test(name)) return name;
  const { scopes, own, signature } = parts(name);
  if (own !== scopes.at(-1)) return own.replace(/\W+/g, '_');
  const [, from, references] = /^\((?:const )?(?:\w+::)*(\w+) (&&?)\)$/.exec(signature) ?? [];
  return from !== own ? 'new' : references === '&' ? 'copy' : 'move';
}

/** The same after its class or namespace: `Set_insert`. Any other text is left as it is. */
export function plainName(name: string): string {
  return CPP_NAME.test(name) ? [...parts(name).scopes.slice(-1), ownName(name)].join('_') : name;
}
