import { InvalidInput, type FieldError } from '#foundation';

export type Variables = Record<string, string | undefined>;

/** Reads variables and gathers what is wrong with them. A message never repeats a value, which may be a secret. */
export class Environment {
  private readonly errors: FieldError[] = [];

  constructor(private readonly variables: Variables) {}

  /** An empty variable counts as not set. */
  optional(name: string, isValid: (text: string) => boolean = () => true, expected = ''): string | undefined {
    const text = this.variables[name] || undefined;
    if (text !== undefined && !isValid(text)) this.refuse(name, `must be ${expected}`);
    return text;
  }

  required(name: string, isValid: (text: string) => boolean, expected: string): string {
    const text = this.optional(name, isValid, expected);
    if (text === undefined) this.refuse(name, `is not set, and must be ${expected}`);
    return text ?? '';
  }

  /** An empty variable is refused: a number that went missing in a template must not become the default. */
  wholeNumber(name: string, fallback: number, min: number, max: number): number {
    const text = this.variables[name]?.trim() ?? String(fallback);
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (!(value >= min && value <= max)) this.refuse(name, `must be a whole number from ${min} to ${max}`);
    return value;
  }

  refuse(name: string, message: string): void {
    this.errors.push({ field: name, message });
  }

  throwIfRefused(): void {
    const [first, ...further] = this.errors;
    if (first) throw new InvalidInput(first.field, first.message, further);
  }
}

export function isUrlOf(...schemes: string[]): (text: string) => boolean {
  return (text) => URL.canParse(text) && schemes.some((scheme) => text.startsWith(`${scheme}://`));
}
