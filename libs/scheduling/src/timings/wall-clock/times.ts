/** Whole numbers in rising order. An array will do; the large ones are worked out, not stored. */
export interface Rising {
  readonly length: number;
  at(index: number): number | undefined;
}

export const NONE: Rising = [];

/** Each of `outer` times `scale`, plus each of `inner`: hours and minutes make the minutes of a day. */
export class Combined implements Rising {
  readonly length: number;

  constructor(
    private readonly outer: Rising,
    private readonly scale: number,
    private readonly inner: Rising,
  ) {
    this.length = outer.length * inner.length;
  }

  at(index: number): number {
    const { outer, scale, inner } = this;
    return outer.at(Math.floor(index / inner.length))! * scale + inner.at(index % inner.length)!;
  }
}

export function secondsOfDay(hours: Rising, minutes: Rising, seconds: Rising): Rising {
  return new Combined(new Combined(hours, 60, minutes), 60, seconds);
}

export function countBelow(values: Rising, limit: number): number {
  let low = 0;
  for (let high = values.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (values.at(middle)! < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
