import { Random } from '../../src/program/random.js';
import { catalogueOf } from '../../src/search/catalogue.js';
import { Generator } from '../../src/search/generator.js';

/** A seeded generator that mutates the sequences of `runs`, such as a recording's. */
export function generatorFor({ spec, hints, runs }, seed) {
  const random = new Random(seed);
  return new Generator(catalogueOf(spec), random, { hints, other: () => random.pick(runs).sequence.steps });
}

/** About `count` sequences, of which a third are fresh and the rest are mutations. */
export function proposalsFor(library, seed, count) {
  const generator = generatorFor(library, seed);
  return Array.from({ length: count }, (_, index) =>
    index % 3 === 0 ? generator.combination() : generator.mutation(generator.other()),
  ).filter(({ steps }) => steps.length > 0);
}
