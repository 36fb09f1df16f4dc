// Takes the code out of an answer, however the model has wrapped it.

/** The fenced blocks, the last of which may lack its closing fence, or else the whole answer. */
export function blocksIn(answer: string): string[] {
  const said = answer.replaceAll('\r\n', '\n');
  const fenced = [...said.matchAll(/^[ \t]*```.*\n([^]*?)(?:^[ \t]*```[ \t]*$|(?![^]))/gm)].map(
    ([, code = '']) => code,
  );
  return fenced.length > 0 ? fenced : [said];
}

/**
 * The block that `rank` puts highest, where undefined means that a block is no code. Of equals it is the last, since an
 * answer may quote the old code before the new.
 */
export function bestBlockIn(answer: string, rank: (block: string) => number | undefined): string | undefined {
  let best: { block: string; rank: number } | undefined;
  for (const block of blocksIn(answer)) {
    const own = rank(block);
    if (own !== undefined && own >= (best?.rank ?? own)) best = { block, rank: own };
  }
  return best?.block;
}

/** Prose may stand around code that has no fence. The code runs from the first line that `opening` matches to the last brace. */
export function withoutProse(block: string, opening: RegExp): string {
  const [start, end] = [Math.max(0, block.search(opening)), block.lastIndexOf('}') + 1];
  return end > start ? block.slice(start, end) : block;
}
