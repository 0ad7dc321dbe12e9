import { Injectable, type ArgumentMetadata, type PipeTransform } from '@nestjs/common';
import { refuseUnstorable, validate, type Shape } from '#foundation';

const NOT_SHAPES: unknown[] = [undefined, Object, String, Number, Boolean, Array];

/** Validates a body or query against its class, and keeps unstorable text out of every other parameter. */
@Injectable()
export class InputPipe implements PipeTransform {
  transform(value: unknown, { type, metatype, data }: ArgumentMetadata): unknown {
    if (type === 'custom') return value;
    const input = data === undefined ? (value ?? {}) : value;
    if (!NOT_SHAPES.includes(metatype)) return validate(metatype as Shape<object>, input, data);
    refuseUnstorable(input, data ?? '');
    return input;
  }
}
