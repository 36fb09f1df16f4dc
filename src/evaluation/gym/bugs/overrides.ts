// The two slips after which a method no longer overrides: a wrong signature, and a wrong name.
import { child, descendants, type Node } from '../../../source/syntax-tree.js';
import type { ParsedFile } from '../source/parser.js';
import type { ParsedFunction } from '../source/routines.js';
import { type BugType, type SourceEdit, redeclaring, type InjectionSite } from './bug-type.js';

export const isEquals = ({ ownName, params }: ParsedFunction): boolean =>
  ownName === 'equals' && params.length === 1 && params[0]?.type === 'Object';
export const isHashCode = ({ ownName, params }: ParsedFunction): boolean =>
  ownName === 'hashCode' && params.length === 0;

function matches(
  source: ParsedFile,
  { start, text }: Pick<Node, 'start' | 'text'>,
  pattern: RegExp,
  instead: string,
): SourceEdit[] {
  return [...text.matchAll(pattern)].map(({ index, 0: { length } }) => ({
    source,
    start: start + index,
    end: start + index + length,
    text: instead,
  }));
}

const headOf = ({ node, body }: ParsedFunction): Pick<Node, 'start' | 'text'> => ({
  start: node.start,
  text: node.text.slice(0, body.start - node.start),
});

function inJava(routine: ParsedFunction, node: Node | undefined, text: string): InjectionSite[] {
  const { source } = routine;
  return node
    ? redeclaring(routine, [
        ...matches(source, headOf(routine), /@Override\b/g, ''),
        { source, start: node.start, end: node.end, text },
      ])
    : [];
}

interface MethodDeclaration {
  readonly source: ParsedFile;
  readonly declarator: Node;
}

const classesOf = new WeakMap<readonly ParsedFunction[], { source: ParsedFile; node: Node }[]>();

/** The declarators of a C++ method in its class and at its definition, if it overrides one that its base defines. */
function overriding(routine: ParsedFunction, all: readonly ParsedFunction[]): MethodDeclaration[] {
  const { owner, ownName, params } = routine;
  if (owner === undefined || routine.result === undefined || !/^\w+$/.test(ownName)) return [];
  const classes =
    classesOf.get(all) ??
    [...new Set(all.map(({ source }) => source))].flatMap((source) =>
      descendants(source.root).flatMap((node) =>
        /^(class|struct)_specifier$/.test(node.type) && child(node, 'body') ? { source, node } : [],
      ),
    );
  classesOf.set(all, classes);
  const declaratorsIn = (node: Node | undefined): Node[] =>
    (node ? descendants(node) : []).filter(
      (each) =>
        each.type === 'function_declarator' &&
        child(each, 'declarator')?.text.split('::').at(-1)?.trim() === ownName &&
        child(each, 'parameters')?.children.length === params.length,
    );
  const named = (name: string): (typeof classes)[number] | undefined =>
    classes.find(({ node }) => child(node, 'name')?.text === name);
  const own = named(owner);
  const bases = own?.node.children.find(({ type }) => type === 'base_class_clause')?.text.match(/\w+/g) ?? [];
  const isVirtual = new RegExp(`\\bvirtual\\b[^;{]*\\b${ownName}\\s*\\([^;{]*(?<!=\\s*0\\s*)[;{]`);
  const [declared, competitor] = declaratorsIn(own?.node);
  const [defined] = declaratorsIn(routine.node);
  if (
    !own ||
    !declared ||
    competitor ||
    !defined ||
    !bases.some((name) => isVirtual.test(named(name)?.node.text ?? ''))
  )
    return [];
  return [
    { source: own.source, declarator: declared },
    ...(declared === defined ? [] : [{ source: routine.source, declarator: defined }]),
  ];
}

function inCpp(
  routine: ParsedFunction,
  all: readonly ParsedFunction[],
  change: (declared: MethodDeclaration) => SourceEdit[],
): InjectionSite[] {
  const declared = routine.source.language === 'c++' ? overriding(routine, all) : [];
  const changes = declared.flatMap(change);
  const specifiers = declared.flatMap(({ source, declarator }) =>
    matches(source, declarator, /\s*\b(override|final)\b/g, ''),
  );
  return changes.length > 0 ? redeclaring(routine, [...changes, ...specifiers]) : [];
}

/** The last capital goes small, or else the last letter goes. */
const misspelled = (name: string): string =>
  /.[A-Z]/.test(name) ? name.replace(/[A-Z](?=[^A-Z]*$)/, (letter) => letter.toLowerCase()) : name.slice(0, -1);

export const EQUALS_TYPO: BugType = {
  id: 'equals-typo',
  title: 'Typo in equals',
  category: 'API contract',
  description:
    'A method that should override equals, or in C++ a virtual function, has a slightly wrong name or signature, so the inherited one runs.',
  sitesIn: (routine, all) =>
    isEquals(routine)
      ? [
          ...inJava(routine, routine.nameNode, 'equal'),
          ...inJava(routine, child(routine.params[0]?.declaration, 'type'), routine.owner ?? ''),
        ]
      : inCpp(routine, all, ({ source, declarator }) =>
          matches(source, declarator, /(?<=\))\s*const\b(?![^]*\))/g, ''),
        ),
};

export const HASH_TYPO: BugType = {
  id: 'hash-typo',
  title: 'Typo in hashCode',
  category: 'API contract',
  description:
    'A method that should override hashCode, or in C++ a virtual function, has a misspelled name, so the inherited one runs.',
  sitesIn: (routine, all) =>
    isHashCode(routine)
      ? inJava(routine, routine.nameNode, 'hashcode')
      : inCpp(routine, all, ({ source, declarator }) =>
          matches(source, child(declarator, 'declarator') ?? declarator, /\w+$/g, misspelled(routine.ownName)),
        ),
};
