// The `#if` guards that a test of each function inherits.
import { resolve } from 'node:path';
import type { ApiFunction } from '../../program/api.js';
import { type Branch, branchesIn, conditionsAround } from '../../program/conditionals.js';
import { readBytes } from '../../system/files.js';
import type { HeaderSet } from './header-set.js';

const MARK = 'holdfast_guard_';
/** True wherever a test is compiled at all. */
const NEEDLESS = /^!?(defined ?\(?(__cplusplus|SWIG|RC_INVOKED|__ASSEMBLER__|DOXYGEN\w*)\)?|[01])$/;

/** The conditions that still hold after all the headers, where a test's `#if` stands. An include guard does not. */
function stillTrue(headers: HeaderSet, conditions: readonly string[]): Set<string> {
  if (conditions.length === 0) return new Set();
  const probes = conditions.map((condition, index) => `#if ${condition}\n#define ${MARK}${index}\n#endif`);
  const parsed = headers.probe(probes.join('\n'));
  const defined = new Set(parsed.cursors().map(headers.clang.name));
  parsed.dispose();
  return new Set(conditions.filter((_, index) => defined.has(`${MARK}${index}`)));
}

/** Gives each list of functions with their guards. */
export function withGuards(headers: HeaderSet, ...lists: readonly (readonly ApiFunction[])[]): ApiFunction[][] {
  const files = new Map<string, Branch[]>();
  const around = ({ file, line, name }: ApiFunction): string[] => {
    if (!files.has(file)) {
      const path =
        headers.library.headers.find((each) => headers.pathOf(each.file) === file)?.file ??
        resolve(headers.library.root, file);
      const source = readBytes(path);
      // Most headers have one guard around all, which would cost a parse to rule out.
      const own = /#\s*ifndef\s+(\w+)\s+#\s*define\s+\1\b/.exec(source)?.[1];
      files.set(
        file,
        branchesIn(source).filter(({ conditions }) => conditions[0] !== `!defined(${own})`),
      );
    }
    const own = /(\w+)(<.*>)?$/.exec(name.replace(/\(.*/, ''))?.[1] ?? name;
    return conditionsAround(files.get(file) ?? [], line, own).filter((condition) => !NEEDLESS.test(condition));
  };
  const found = new Map(lists.flat().map((each) => [each, around(each)]));
  const valid = stillTrue(headers, [...new Set([...found.values()].flat())]);
  return lists.map((list) =>
    list.map((each) => {
      const guards = found.get(each)?.filter((condition) => valid.has(condition)) ?? [];
      return guards.length > 0 ? { ...each, guards } : each;
    }),
  );
}
