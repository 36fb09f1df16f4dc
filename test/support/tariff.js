import { join } from 'node:path';
import { isObserver } from '../../src/llm/answers/observers.js';
import { ApiTraits } from '../../src/relations/traits.js';
import { loadParser } from '../../src/source/syntax-tree.js';
import { fenced } from './model-server.js';
import { edit, fixture, folderWith } from './projects.js';
import { recorded } from './recorded.js';

export const TARIFF = fixture('tariff');
export const PRICE_RULE = 'The bill is the units multiplied by the rate';

/** One copy, so that its builds are cached. */
let buggy;

/** A dozen units are billed as eleven. Nothing but one sentence of the docs says that this is wrong. */
export function buggyTariff() {
  if (buggy) return buggy;
  buggy = folderWith({}, TARIFF);
  edit(join(buggy, 'tariff.c'), '(long)units * plan->rate', '(long)(units - (units == 12)) * plan->rate');
  return buggy;
}

export const program = (body, prelude = '') =>
  fenced(`#include <assert.h>\n#include "tariff.h"\n${prelude}\nint main(void) {\n${body}\n    return 0;\n}`);

export const withPlan = (body, prelude) =>
  program(
    `    /* step 1: make a tariff */\n    tariff *plan = tariff_new(5);\n    if (!plan) return 1;\n    /* step 2: use it */\n${body}\n    /* step 3: clean up */\n    tariff_free(plan);`,
    prelude,
  );

export const DOZEN = withPlan('    unsigned short units = 12;\n    long bill = tariff_price(plan, units);');
export const VOUCHER = withPlan('    int discount = tariff_voucher(plan, "Qz7#xK-a");');
export const CALLBACK = withPlan(
  '    long sum = tariff_sum(plan, next_reading);',
  'int next_reading(int index) { return index < 3 ? 400 * index + 7 : 0; }',
);
export const RICH = withPlan(
  `tariff_band band = {1, 5};
   int readings[COUNT] = {1, 9};
   char name[4 * 4];
   band.to = 'a';
   readings[2] = -3;
   int found = tariff_count(&band, readings, sizeof readings / sizeof readings[0], TARIFF_WINTER);
   const size_t length = tariff_name(plan, name, sizeof name);
   int unused;
   if (tariff_save(plan, "rate.txt") != 0) { tariff_free(plan); return 1; } // saved`,
  '#define COUNT 3',
);

/** What it takes to read a model's C about this library, with no compiler. */
export async function tariffContext() {
  const { guessed: spec } = recorded('tariff');
  const traits = new ApiTraits(spec);
  return { spec, parse: await loadParser(), isObserver: (name) => isObserver(traits, name) };
}
