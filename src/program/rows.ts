// Arrays of small structs. Each item of such an array is a row: an array of its fields' values.
import { type Api, type CType, sizeOf } from './api.js';
import { isSmallValue } from './operation.js';

export interface RowLayout {
  readonly fields: readonly { readonly name: string; readonly type: CType; readonly offset: number }[];
  readonly bytes: number;
}

const aligned = (offset: number, size: number): number => Math.ceil(offset / size) * size;

/** Undefined unless the type is a struct of a few numbers, with no bit-fields and no packing. */
export function rowLayout(api: Api, type: CType): RowLayout | undefined {
  const record = type.kind === 'record' && !api.cpp ? api.records.find(({ name }) => name === type.name) : undefined;
  if (!record?.fields || !isSmallValue(record)) return undefined;
  let end = 0;
  const fields = record.fields.map(({ name, type: own }) => {
    const offset = aligned(end, sizeOf(own));
    end = offset + sizeOf(own);
    return { name, type: own, offset };
  });
  const bytes = aligned(end, Math.max(...fields.map((field) => sizeOf(field.type))));
  const facts = api.typeFacts?.filter(({ name }) => name === record.name || name === record.spelling) ?? [];
  const says = (start: string, value: number): boolean =>
    facts.some((fact) => fact.subject === start + fact.name && fact.value === String(value));
  const isNatural =
    says('the size of ', bytes) && fields.every(({ name, offset }) => says(`the offset of ${name} in `, offset));
  return isNatural ? { fields, bytes } : undefined;
}

/** The bytes that one item of an array takes. */
export const itemSize = (api: Api, element: CType): number => rowLayout(api, element)?.bytes ?? sizeOf(element);
