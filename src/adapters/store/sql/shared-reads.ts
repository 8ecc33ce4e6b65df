/** Lets many callers share one read, while each still gets an answer that was read after it asked. */
export class SharedReads<Answer> {
  private readonly latest = new Map<string, { hasBegun: boolean; answer: Promise<Answer> }>();

  get(key: string, read: () => Promise<Answer>): Promise<Answer> {
    const earlier = this.latest.get(key);
    if (earlier && !earlier.hasBegun) return earlier.answer;

    const begin = async (): Promise<Answer> => {
      await Promise.allSettled([earlier?.answer]);
      shared.hasBegun = true;
      return read().finally(() => this.latest.get(key) === shared && this.latest.delete(key));
    };
    const shared = { hasBegun: false, answer: begin() };
    this.latest.set(key, shared);
    return shared.answer;
  }
}
