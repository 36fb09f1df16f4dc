/** Adds up what the shell's `times` printed. A sandbox does not pass its processes' CPU time up to its parent. */
export function cpuSecondsIn(times: string): number {
  return [...times.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
    (sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds),
    0,
  );
}
