import fc from 'fast-check';

/** HOLDFAST_FUZZ multiplies the runs, for a longer campaign. */
export const SCALE = Number(process.env.HOLDFAST_FUZZ ?? 1);

/** Texts that are made of these tokens in any order, with a little noise. */
export const soup = (tokens) =>
  fc
    .array(
      fc.oneof(
        { weight: 9, arbitrary: fc.constantFrom(...tokens) },
        { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 3 }) },
      ),
      { maxLength: 60, size: 'max' },
    )
    .map((parts) => parts.join(''));

export const holds = (tokens, check) =>
  fc.assert(
    fc.property(soup(tokens), (text) => void check(text)),
    { seed: 1, numRuns: 1000 * SCALE },
  );
