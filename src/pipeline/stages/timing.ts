/** The seconds that each stage of a job took, to a tenth. A stage that comes again adds to its sum. */
export class Stages {
  readonly seconds = { build: 0, search: 0, finish: 0 };
  private last = performance.now();

  end(stage: keyof Stages['seconds']): void {
    const start = this.last;
    this.last = performance.now();
    this.seconds[stage] = Math.round(this.seconds[stage] * 10 + (this.last - start) / 100) / 10;
  }
}
