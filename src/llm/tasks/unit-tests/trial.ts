// Builds a model's draft, and runs each of its tests alone in the sandbox.
import type { ProgramBuilder } from '../../../exec/programs/build.js';
import { FencedBuilder } from '../../../exec/programs/fenced.js';
import { ENDINGS, TROUBLE } from '../../../program/observation.js';
import type { UnitTestFile } from '../../../program/test-case.js';
import { definedSymbols } from '../../../build/variants.js';
import { type Failure } from '../../../exec/programs/protocol.js';
import type { TestProgram } from '../../../exec/programs/program.js';
import type { TestSite } from '../../../exec/programs/site.js';
import { openBuilder } from '../../../suite/unit/builder.js';
import type { SourceIndex } from '../../../source/index/source-index.js';
import type { TestDraft, DraftTest } from '../../answers/test-draft.js';
import { type BuildError, buildErrorsIn } from './build-errors.js';
import { emptyTestFile, type PrintedDraft, printDrafts, type FileStyle } from './print.js';
import { faultsInText, replacements, whyUnfit } from './checks.js';
import { foreignSymbolsIn } from '../../answers/forbidden.js';

export const STRICT = [
  '-ferror-limit=0',
  ...['implicit-function-declaration', 'int-conversion', 'incompatible-pointer-types', 'return-type'].map(
    (each) => `-Werror=${each}`,
  ),
];
/** The plain runner changes its folder, which the fence forbids, so there one test is called directly. */
const DIRECT = `#undef RUN_TESTS
#define RUN_TESTS(tests, argc, argv) \\
    (getenv("HOLDFAST_FENCE") ? (tests[atoi(argv[1])].run(), test_has_failed) : test_main(tests, sizeof tests / sizeof *tests, argc, argv))
int main(`;

export interface BuiltDraft {
  readonly draft: TestDraft;
  readonly printed: PrintedDraft;
  readonly program: TestProgram;
  /** llvm-nm's list of its symbols. */
  readonly listing: string;
}

export type TrialOutcome =
  | { readonly kind: 'passed'; readonly usesFiles: boolean }
  | { readonly kind: 'unfit'; readonly reason: string }
  | { readonly kind: 'failed'; readonly failures: readonly Failure[] };

export class DraftTrials {
  private constructor(
    readonly style: FileStyle,
    private readonly builder: ProgramBuilder,
    private readonly fenced: FencedBuilder,
    private readonly symbols: ReadonlySet<string>,
    private readonly index: SourceIndex,
    /** The names of the functions that the settings forbid. */
    private readonly neverCall: readonly string[],
  ) {}

  /** `site` is the sanitized one. */
  static async open(
    site: TestSite,
    style: FileStyle,
    index: SourceIndex,
    neverCall: readonly string[],
  ): Promise<DraftTrials> {
    const builder = await openBuilder(site, style.available);
    const { machine, library, variant } = site;
    // Linked statically, the C++ library's own files go through the fence.
    const runtime = style.available || library.language === 'c++' ? ['-static-libstdc++'] : [];
    return new DraftTrials(
      style,
      builder,
      new FencedBuilder(builder, 'fenced.c', [...runtime, '-Wl,--error-limit=0']),
      await definedSymbols(machine, library, variant),
      index,
      neverCall,
    );
  }

  print(testFile: UnitTestFile, draft: TestDraft): PrintedDraft {
    return printDrafts(this.style, emptyTestFile(this.style, testFile), testFile.topic, [draft]);
  }

  async build(testFile: UnitTestFile, draft: TestDraft): Promise<BuiltDraft | BuildError[]> {
    const faults = faultsInText(draft, this.index);
    if (faults.length > 0) return faults;
    const [file, printed] = [this.builder.freshFile(), this.print(testFile, draft)];
    const text = this.style.available ? printed.text : printed.text.replace(/int main\((?![^]*int main\()/, DIRECT);
    const built = await this.fenced.build(file, { text, flags: STRICT }, (listing) => {
      const replaced = replacements(draft, listing, this.symbols);
      return replaced.length > 0 ? replaced : undefined;
    });
    if (built.kind === 'refused') return built.refusal;
    const { program, output, symbols: listing } = built;
    return program ? { draft, printed, program, listing } : buildErrorsIn(output, file, printed);
  }

  /** Runs it under runtime/fence.c, then with the sanitizers' own reports and leak check, then with another clock and random source. */
  async run({ draft, printed, program, listing }: BuiltDraft, test: DraftTest): Promise<TrialOutcome> {
    const refusal = whyUnfit(draft, test, foreignSymbolsIn(listing, this.symbols), this.neverCall);
    if (refusal) return { kind: 'unfit', reason: refusal };
    const name = printed.placed.find(({ piece }) => piece === test)?.name ?? '';
    const args = this.style.available ? program.protocol.select([name]) : [String(draft.tests.indexOf(test))];
    const inFence = async (
      how: string,
    ): Promise<{ ending: (typeof ENDINGS)[number]; passes: boolean; usesFiles: boolean }> => {
      const { stdout, kind } = await program.run({ args, env: { HOLDFAST_FENCE: how } });
      const [, ending, status, files] = /^fence (\d+) (\d+) (\d)$/m.exec(stdout) ?? [];
      return {
        ending: kind === 'timeout' ? 'hang' : (ENDINGS[Number(ending)] ?? 'crash'),
        passes: status === '0',
        usesFiles: files === '1',
      };
    };
    const usual = await inFence('usual');
    if (usual.ending === 'escape' || usual.ending === 'excess')
      return { kind: 'unfit', reason: `it ${TROUBLE[usual.ending]}` };
    const failures: readonly Failure[] =
      usual.ending === 'hang'
        ? [{ kind: 'fault', file: '', test: name, reason: 'it did not end' }]
        : (await program.runTests([name])).failures;
    if (failures.length > 0) return { kind: 'failed', failures };
    const runs = [usual, await inFence('disturbed')];
    const trouble = runs.map(({ ending }) => ending).find((ending) => ending !== 'clean');
    if (trouble) return { kind: 'unfit', reason: `it ${TROUBLE[trouble]}` };
    return runs.every(({ passes }) => passes)
      ? { kind: 'passed', usesFiles: usual.usesFiles }
      : { kind: 'unfit', reason: 'its results vary' };
  }
}
