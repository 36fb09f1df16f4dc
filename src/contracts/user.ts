import { join } from 'node:path';
import picomatch from 'picomatch';
import { z } from 'zod';
import type { Api } from '../program/api.js';
import { type Contract, noted } from '../program/contract.js';
import type { Model } from '../program/model.js';
import { ExpressionError, parseCondition } from '../program/parse-expression.js';
import { formatVersion, type Settings } from '../project/settings.js';
import { readToml, type TomlFile } from '../project/toml.js';
import { UsageError } from '../system/errors.js';

const CONTRACTS_FILE = 'holdfast.contracts.toml';
const SEE_THE_API = '`holdfast api` lists the functions.';

const schema = z.strictObject({
  format: formatVersion,
  functions: z.record(z.string(), z.strictObject({ requires: z.array(z.string()).max(32).default([]) })).default({}),
});

export type UserContracts = TomlFile<z.infer<typeof schema>>;

export function loadUserContracts(folder: string): UserContracts {
  return readToml(join(folder, CONTRACTS_FILE), schema);
}

export function withUserContracts(model: Model, { value, locate }: UserContracts): Model {
  const changes = Object.entries(value.functions).map(([name, { requires }]): [string, Contract] => {
    const callable = model.find(name);
    if (!callable) throw new UsageError(`${locate('functions', name)}: the API has no function ${name}`, SEE_THE_API);
    const add = (contract: Contract, condition: string): Contract => {
      const place = locate('functions', name, condition);
      try {
        const expression = parseCondition(condition, callable, model);
        const evidence = {
          subject: 'call',
          topic: condition,
          claim: `requires ${condition}`,
          source: 'user',
          detail: place.slice(place.lastIndexOf('/') + 1),
        } as const;
        return noted(contract, evidence, { requires: [...contract.requires, expression] });
      } catch (error) {
        if (error instanceof ExpressionError)
          throw new UsageError(
            `${place}: ${error.message}`,
            'Correct the condition. docs/settings.md gives the syntax.',
          );
        throw error;
      }
    };
    return [name, requires.reduce(add, callable.contract)];
  });
  return model.with(Object.fromEntries(changes));
}

/** The functions that a list of names and patterns in the settings stands for. */
export function listedFunctions(api: Api, settings: Settings, key: keyof Settings['functions']): string[] {
  const known = [...api.functions, ...api.leftOut].map(({ name }) => name);
  return settings.functions[key].flatMap((pattern) => {
    const isMatch = picomatch(pattern);
    const found = known.filter((name) => isMatch(name));
    if (found.length > 0) return found;
    throw new UsageError(
      `${settings.locate('functions', key, pattern)}: no function of the API matches "${pattern}"`,
      SEE_THE_API,
    );
  });
}
