// The two ways in which a type's hash or order falls out of step with its equality.
import { child, inner, type Node, operands } from '../../../source/syntax-tree.js';
import { pathTo, textOf } from '../source/parser.js';
import type { ParsedFunction } from '../source/routines.js';
import {
  type BugType,
  conditionOf,
  nodesOf,
  redeclaring,
  replacing,
  type InjectionSite,
  sidesOf,
  tight,
} from './bug-type.js';
import { isEquals, isHashCode } from './overrides.js';

const isHasher = ({ ownName, owner = '', params }: ParsedFunction): boolean =>
  ownName === 'operator()' && /hash/i.test(owner) && params.length === 1;
const isKeying = (routine: ParsedFunction): boolean =>
  isHashCode(routine) || isHasher(routine) || routine.ownName === 'operator<';
const isEquality = (routine: ParsedFunction): boolean => isEquals(routine) || routine.ownName === 'operator==';
const lastResult = (routine: ParsedFunction): Node | undefined =>
  nodesOf(routine, /^return_statement$/)
    .flatMap(operands)
    .at(-1);

/** The class whose objects it hashes, orders or compares. */
function keyClassOf({ source, owner, params: [first] }: ParsedFunction): string | undefined {
  return source.language === 'java' ? `${source.file} ${owner}` : first?.type?.match(/\w+(?=\s*(const)?\s*&?$)/)?.[0];
}

function partnerOf(
  routine: ParsedFunction,
  all: readonly ParsedFunction[],
  isWanted: (other: ParsedFunction) => boolean,
): ParsedFunction | undefined {
  return all.find((other) => isWanted(other) && keyClassOf(other) === keyClassOf(routine));
}

/** C++ has no default hash, so the object's address stands for the one that Java would inherit. */
function byAddress(routine: ParsedFunction): InjectionSite[] {
  const [result, [first, second]] = [lastResult(routine), routine.params];
  if (!result || !first?.type?.endsWith('&')) return [];
  const ordered = second ? `&${first.name} < &${second.name}` : `this < &${first.name}`;
  return replacing(routine, result, isHasher(routine) ? `reinterpret_cast<std::size_t>(&${first.name})` : ordered);
}

export const MISSING_HASH: BugType = {
  id: 'missing-hash',
  title: 'Hashed Value Without hashCode',
  category: 'API contract',
  description: 'A type whose objects are equal by value is hashed or ordered by identity, so equal keys are not found.',
  sitesIn(routine, all) {
    const equality = isKeying(routine) ? partnerOf(routine, all, isEquality) : undefined;
    const { source, node, body } = routine;
    if (!equality || source.language !== 'java') return equality ? byAddress(routine) : [];
    const comment = pathTo(source.root, node)
      .at(-2)
      ?.children.findLast(({ end }) => end <= node.start);
    const start = comment?.type === 'block_comment' ? comment.start : node.start;
    return redeclaring(equality, [{ source, start, end: node.end, text: '' }]).map((site) => ({
      ...site,
      routine,
      needs: body,
    }));
  },
};

/** The sites that each leave one field out of an equality. */
function withoutOneField(routine: ParsedFunction): InjectionSite[] {
  const comparesFields = (node: Node | undefined): boolean => /\b(\w+)\b.*(\.|->)\s*\1\b/s.test(node?.text ?? '');
  const conjuncts = nodesOf(routine, /^binary_expression$/).flatMap((node) => {
    const [left, right] = sidesOf(node);
    return node.operator === '&&' && left && comparesFields(right)
      ? replacing(routine, node, textOf(routine.source, left))
      : [];
  });
  const guards = nodesOf(routine, /^if_statement$/).flatMap((node) => {
    const refuses =
      /^\{?\s*return false;\s*\}?$/.test(child(node, 'consequence')?.text ?? '') && !child(node, 'alternative');
    return refuses && comparesFields(conditionOf(node)) ? replacing(routine, node, '') : [];
  });
  return [...conjuncts, ...guards];
}

export const INCONSISTENT_HASH: BugType = {
  id: 'inconsistent-hash',
  title: 'Inconsistent equals and hashCode',
  category: 'API contract',
  description: "A type's hash or order depends on something that its equality ignores.",
  sitesIn(routine, all) {
    if (isEquality(routine)) return partnerOf(routine, all, isKeying) ? withoutOneField(routine) : [];
    const result = isHashCode(routine) && partnerOf(routine, all, isEquality) ? lastResult(routine) : undefined;
    return result
      ? replacing(routine, result, `31 * ${tight(routine.source, inner(result))} + System.identityHashCode(this)`)
      : [];
  },
};
