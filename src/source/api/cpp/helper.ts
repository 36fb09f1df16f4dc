import type { ApiFunction, CType } from '../../../program/api.js';
import { pointerTo, VOID } from '../../../program/c-types.js';
import { deleterName } from '../../../program/operation.js';
import { byReference, byValue, classType } from './types.js';

type Params = Readonly<Record<string, CType>>;

function helper(form: ApiFunction['form'], name: string, pattern: string, result: CType, params: Params): ApiFunction {
  const list = Object.entries(params).map(([each, type]) => ({ name: each, type }));
  return { form, name, pattern, result, params: list, variadic: false, deprecated: false, file: '', line: 0 };
}

/** Makes the operations on one class that the library does not declare. */
export class Helpers {
  constructor(private readonly name: string) {}

  /** `args` stands after the name of the class, with its brackets. */
  construct(label: string, args: string, params: Params = {}, result = byValue(this.name)): ApiFunction {
    return helper('constructor', `${this.name}::${label}`, this.name + args, result, params);
  }

  factory(label: string, pattern: string, params: Params): ApiFunction {
    return helper('function', `${this.name}::${label}`, pattern, byValue(this.name), params);
  }

  mutator(label: string, pattern: string, params: Params): ApiFunction {
    return helper('method', `${this.name}::${label}`, pattern, VOID, {
      self: byReference(this.name, false),
      ...params,
    });
  }

  accessor(label: string, pattern: string, result: CType, params: Params = {}): ApiFunction {
    return helper('method', `${this.name}::${label}`, pattern, result, {
      self: byReference(this.name, true),
      ...params,
    });
  }

  deleter(): ApiFunction {
    return helper('function', deleterName(this.name), 'delete $0', VOID, {
      object: pointerTo(classType(this.name), true),
    });
  }
}
