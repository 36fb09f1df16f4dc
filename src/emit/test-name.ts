import { ownName } from '../program/cpp-name.js';
import type { ApiSpec } from '../program/api-spec.js';
import { JUMP } from '../program/observation.js';
import { type Arg, allSteps, lengthOf, type Step } from '../program/sequence.js';
import { isPinned, type SequenceTest } from '../program/test-case.js';
import { commonPrefix, snake, words } from '../program/words.js';
import { nameOfValue } from './assertions.js';
import type { Names } from './scope.js';

const LONGEST = 72;
/** The rank from which an argument's feature is named only to tell two tests apart. */
const PLAIN = 3;

/** Names tests from the API: the call, how it ends, and as much of its circumstances as tells it from the others. */
export class TestNamer {
  private readonly prefixes: readonly string[];

  constructor(
    private readonly spec: ApiSpec,
    private readonly names: Names,
  ) {
    this.prefixes = [
      commonPrefix(spec.api.functions.map(({ name }) => name)),
      commonPrefix([...spec.constants.keys()]),
    ];
  }

  private short(name: string): string {
    if (name.includes('::')) return snake(name);
    return snake(name.slice(this.prefixes.find((prefix) => prefix !== '' && name.startsWith(prefix))?.length ?? 0));
  }

  private outcome({ invariants }: SequenceTest, { id, op }: Step): string[] {
    const { contract, operation } = this.spec.get(op);
    const expected = invariants.filter(isPinned).find(({ ref }) => ref?.step === id && ref.arg === undefined)?.expected;
    if (expected?.kind === 'thrown')
      return [expected.type === JUMP ? 'reports_error' : snake(`throws_${expected.type.replace(/.*::/, '')}`)];
    if (expected?.kind === 'null') return ['returns_null'];
    if (expected?.kind !== 'int') return [];
    const name = nameOfValue(expected.value, contract.resultNames);
    if (name) return [`returns_${this.short(name.replace(/.*::/, ''))}`];
    if (/bool/i.test(operation.result.spelling)) return [expected.value === 0n ? 'returns_false' : 'returns_true'];
    return expected.value >= -1n && expected.value <= 99n
      ? [`returns_${String(expected.value).replace('-', 'minus_')}`]
      : [];
  }

  private sharedOutcome(test: SequenceTest, steps: readonly Step[]): string[] {
    const outcomes = new Set(steps.map((step) => this.outcome(test, step).join()));
    return outcomes.size === 1 ? [...outcomes].filter(Boolean) : [];
  }

  /** What is remarkable about an argument, with 0 for the most remarkable. */
  private feature(arg: Arg, param: string, fails: boolean): [number, string] | undefined {
    const name = snake(param);
    if (arg.kind === 'null') return [0, `null_${name}`];
    if (arg.kind === 'constant')
      return [fails ? 5 : 1, arg.names.map((each) => this.short(each.replace(/.*::/, ''))).join('_')];
    if (lengthOf(arg) === 0) return [0, `empty_${name}`];
    if (arg.kind === 'repeat' || arg.kind === 'noise') return [2, `${arg.kind === 'noise' ? 'noisy' : 'long'}_${name}`];
    if (arg.kind === 'space') return arg.size < 16 ? [2, `small_${name}`] : undefined;
    if (arg.kind === 'number')
      return arg.value < 0
        ? [1, `negative_${name}`]
        : Number.isSafeInteger(arg.value)
          ? [4, `${name}_${arg.value}`]
          : undefined;
    if (arg.kind !== 'text') return undefined;
    if (/[^\x20-\x7e\n\t]/.test(arg.text)) return [3, `binary_${name}`];
    const shown = words(arg.text)
      .filter((word) => word.length > 1)
      .slice(0, 2)
      .join('_')
      .slice(0, 16)
      .replace(/_$/, '');
    return shown === '' || shown === 'hello' || shown === 'data_bin' ? undefined : [3, `${name}_${shown}`];
  }

  private features({ op, args }: Step, fails = false): [number, string][] {
    const { params, contract } = this.spec.get(op);
    const found = args.map((arg, index) =>
      contract.roles[index]?.kind === 'length' || contract.roles[index]?.kind === 'context'
        ? undefined
        : this.feature(arg, params[index]?.name ?? '', fails),
    );
    return found.filter((each) => each !== undefined).sort((a, b) => a[0] - b[0]);
  }

  name(test: SequenceTest): string {
    const steps = allSteps(test.sequence).filter(({ id }) => !test.observers.includes(id));
    const at = steps.findIndex(({ id }) => id === test.focus);
    const focus = steps[at];
    if (!focus) return this.names.take('sequence');
    if (test.title) return this.names.takeAsIs(`${this.short(focus.op)}_${snake(test.title)}`);
    const earlier = steps.slice(0, at).reverse();
    const previous = earlier.find(({ op }) => {
      const { kind, form } = this.spec.get(op).operation;
      return kind === 'call' && (form !== 'constructor' || ownName(op) !== 'new');
    });
    // A named constant is seldom why a call fails.
    const fails = /error|invalid|fail|null|minus/.test(this.outcome(test, focus).join());
    const features = this.features(focus, fails);
    // Several lone calls of one function differ in their arguments, so none of those names the test.
    if (
      steps.filter(({ op }) => op === focus.op).length > 1 &&
      steps.every(({ op }) => op === focus.op || this.spec.get(op).operation.kind === 'construct')
    )
      return this.names.takeAsIs(
        [
          this.short(focus.op),
          ...this.sharedOutcome(
            test,
            steps.filter(({ op }) => op === focus.op),
          ),
          'for_several_inputs',
        ].join('_'),
      );
    const [own, ...rest] = features.filter(([rank]) => rank < PLAIN).map(([, text]) => text);
    const details = [
      ...(own ? [`with_${own}`] : []),
      ...(previous ? [`after_${this.short(ownName(previous.op))}`] : []),
      ...[
        ...rest,
        ...[...earlier.flatMap((step) => this.features(step)), ...features.filter(([rank]) => rank >= PLAIN)]
          .sort((a, b) => a[0] - b[0])
          .map(([, text]) => text),
      ].map((text) => `and_${text}`),
    ];
    let parts = [this.short(focus.op), ...this.outcome(test, focus)];
    for (const detail of details) {
      const isEnough =
        (parts.length > 2 || (parts.length > 1 && detail.startsWith('and_'))) && this.names.isFree(parts.join('_'));
      if (!isEnough && [...parts, detail].join('_').length <= LONGEST)
        parts = [...parts, parts.some((part) => part.startsWith('with_')) ? detail : detail.replace(/^and_/, 'with_')];
    }
    return this.names.takeAsIs(parts.length === 1 ? `${parts[0]}_works` : parts.join('_'));
  }
}
