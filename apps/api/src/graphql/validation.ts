import { ForgeError } from '@forge/domain';
import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { getMetadataStorage, validateSync } from 'class-validator';

/**
 * Checks arguments against their class-validator rules. Nest's own pipe would copy them deeply first,
 * which is slow on large JSON values and drops keys such as `constructor` from them.
 */
export class InputPipe implements PipeTransform {
  transform(value: unknown, { metatype }: ArgumentMetadata): unknown {
    if (!metatype || typeof value !== 'object' || value === null) return value;
    if (getMetadataStorage().getTargetValidationMetadatas(metatype, '', true, false).length === 0)
      return value;
    const errors = validateSync(Object.assign(new metatype() as object, value), { stopAtFirstError: true });
    if (errors.length === 0) return value;
    const messages = errors.flatMap((error) => Object.values(error.constraints ?? {}));
    throw new ForgeError('BAD_INPUT', `${messages.join('; ')}.`, { field: errors[0]?.property });
  }
}
