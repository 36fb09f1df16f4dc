import { join } from 'node:path';
import { fenced } from './model-server.js';
import { edit, fixture, folderWith } from './projects.js';

export const TARIFF = fixture('tariff');
export const PRICE_RULE = 'The bill is the units multiplied by the rate';

/** A dozen units are billed as eleven. Nothing but one sentence of the docs says that this is wrong. */
export function buggyTariff() {
  const folder = folderWith({}, TARIFF);
  edit(join(folder, 'tariff.c'), '(long)units * plan->rate', '(long)(units - (units == 12)) * plan->rate');
  return folder;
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
