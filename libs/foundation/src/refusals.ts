/** A request that was understood and turned down. REST answers it as a problem document with this status. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** Further members of the problem document. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
    this.name = new.target.name;
  }
}

export interface FieldError {
  field: string;
  message: string;
}

export class InvalidInput extends Refusal {
  readonly errors: FieldError[];

  /** A message continues its field's name: `new InvalidInput('limit', 'must be at most 1000')`. */
  constructor(field: string, message: string, further: FieldError[] = []) {
    const errors = [{ field, message }, ...further];
    super(400, errors.map((error) => `${error.field} ${error.message}`).join('; '), { errors });
    this.errors = errors;
  }
}

export class NotFound extends Refusal {
  constructor(what: string, id: string) {
    super(404, `There is no ${what} ${id}`);
  }
}

export class Conflict extends Refusal {
  constructor(message: string, details: Record<string, unknown> = {}) {
    super(409, message, details);
  }
}
