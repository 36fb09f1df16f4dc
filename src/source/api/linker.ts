// Whether the built library defines a function, and where the definition went if it does not.
import type { Library } from '../../build/library.js';
import { readBytes } from '../../system/files.js';
import type { HeaderSet } from './header-set.js';
import { CALLABLES, CursorKind, EXTERN_BLOCKS } from '../kinds.js';
import type { Cursor } from '../libclang.js';

type Omitted = Library['omitted'][number];

const SCOPES = [CursorKind.namespace, ...EXTERN_BLOCKS];

export class Linker {
  private readonly defined = new Map<Omitted, Set<string>>();

  /** `linked` names the symbols that the built library defines. */
  constructor(
    private readonly headers: HeaderSet,
    private readonly linked: ReadonlySet<string>,
  ) {}

  /** Undefined if a call to it links. */
  whyUndefined(cursor: Cursor): string | undefined {
    const { clang, library } = this.headers;
    const symbol = clang.mangled(cursor);
    if (this.linked.has(symbol)) return undefined;
    if (clang.isDefinedAnywhere(cursor) && clang.query('Cursor_isFunctionInlined', clang.definition(cursor)))
      return 'it is inline but not static, and this build has no external definition for a call to link with';
    // A file that is compiled with several sets of macros may put its functions' names together from them.
    const mayDefine = ({ file }: Omitted): boolean =>
      library.units.some((unit) => unit.file === file) || readBytes(file).includes(clang.name(cursor));
    const unit = library.omitted.find((each) => mayDefine(each) && this.symbolsOf(each).has(symbol));
    return unit
      ? `it is defined in ${this.headers.pathOf(unit.file)}, ${unit.reason}`
      : 'this build does not define it';
  }

  private symbolsOf(unit: Omitted): Set<string> {
    const known = this.defined.get(unit);
    if (known) return known;
    const { clang } = this.headers;
    const symbols = new Set<string>();
    const visit = (cursor: Cursor): void => {
      if (SCOPES.includes(cursor.kind) && !clang.isInSystemHeader(cursor)) clang.children(cursor).forEach(visit);
      else if (CALLABLES.includes(cursor.kind) && clang.isDefinition(cursor)) symbols.add(clang.mangled(cursor));
    };
    clang.withParsed(unit.file, unit.flags, {}, (parsed) => parsed.cursors().forEach(visit));
    this.defined.set(unit, symbols);
    return symbols;
  }
}
