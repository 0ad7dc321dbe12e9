// What a subscription should cost, worked out one day at a time. It shares no code with the product.

const DAY = 86_400_000;
export const dayNumber = (date) => Date.parse(date) / DAY;
export const dateOf = (day) => new Date(day * DAY).toISOString().slice(0, 10);
export const rounded = (numerator, denominator) =>
  Math.sign(numerator) * Math.floor((2 * Math.abs(numerator) + denominator) / (2 * denominator));

export class ModelSubscription {
  prices = [];
  switches = [];
  endsOn = Infinity;

  constructor(readonly input) {
    this.anchor = dayNumber(input.start.slice(0, 10)) + input.trialDays;
    this.prices.push({ from: -Infinity, lines: input.lines });
    this.wallClock = new Intl.DateTimeFormat('sv-SE', {
      timeZone: input.timeZone,
      dateStyle: 'short',
      timeStyle: 'medium',
    });
  }

  today(now) {
    return dayNumber(this.wallClock.format(now).slice(0, 10));
  }

  /** Whether the billing time of this day has come. */
  hasReached(day, now) {
    return `${dateOf(day)} ${this.input.start.slice(11)}` <= this.wallClock.format(now);
  }

  boundary(n) {
    const [, count, unit] = /P(\d+)(\w)/.exec(this.input.interval);
    if (unit === 'W') return this.anchor + 7 * count * n;
    const [year, month, day] = dateOf(this.anchor).split('-').map(Number);
    const target = month - 1 + n * count * (unit === 'Y' ? 12 : 1);
    return Math.min(Date.UTC(year, target, day), Date.UTC(year, target + 1, 0)) / DAY;
  }

  nextBoundary(now) {
    let n = 0;
    while (this.hasReached(this.boundary(n), now)) n++;
    return this.boundary(n);
  }

  /** Every period up to its end, with what its days cost before tax. */
  periods() {
    const periods = [];
    for (let n = 0; this.boundary(n) < this.endsOn; n++) {
      const [start, end] = [this.boundary(n), this.boundary(n + 1)];
      let [net, served] = [0, 0];
      for (let day = start; day < Math.min(end, this.endsOn); day++) {
        if (this.switches.findLast(({ from }) => from <= day)?.paused) continue;
        served++;
        for (const { quantity, unitAmount } of this.prices.findLast(({ from }) => from <= day).lines) {
          const whole = quantity * unitAmount;
          net += rounded(whole * (day + 1 - start), end - start) - rounded(whole * (day - start), end - start);
        }
      }
      periods.push({ start: dateOf(start), end: dateOf(end), net, wholly: served === end - start });
    }
    return periods;
  }
}
