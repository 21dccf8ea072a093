/**
 * The API server's time, from the `Date` of its answers. That header has whole seconds, so each answer bounds the
 * server's lead over our clock. While the bounds allow no lead the clocks agree; otherwise the lower bound is used,
 * so that nothing looks older than it is.
 */
export class ServerClock {
  #atLeast = Number.NEGATIVE_INFINITY;
  #atMost = Number.POSITIVE_INFINITY;

  observe(date: string, sentAt: number, receivedAt: number): void {
    const second = Date.parse(date);
    if (Number.isNaN(second)) return;
    const atLeast = second - receivedAt;
    const atMost = second + 1000 - sentAt;
    const stepped = atLeast > this.#atMost || atMost < this.#atLeast;
    this.#atLeast = stepped ? atLeast : Math.max(this.#atLeast, atLeast);
    this.#atMost = stepped ? atMost : Math.min(this.#atMost, atMost);
  }

  now(): number {
    const agree = this.#atLeast <= 0 && this.#atMost >= 0;
    return Date.now() + (agree ? 0 : this.#atLeast);
  }
}
