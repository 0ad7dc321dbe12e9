export const EXIT = { done: 0, refused: 1, usage: 2, unavailable: 3 };

export function exitCodeOf(status: number): number {
  if (status === 400 || status === 413) return EXIT.refused;
  return status === 409 || status === 429 || status >= 500 ? EXIT.unavailable : EXIT.usage;
}
