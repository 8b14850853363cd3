import { isJsonObject, type Json } from './json';

export type SecretRef = { secret: string; prefix?: string };

export type ValuePath = (string | number)[];

/** As `name` in a definition, so `{secret: '{{x}}'}` is an ordinary field. */
const NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

export function isSecretRef(value: unknown): value is SecretRef {
  if (!isJsonObject(value)) return false;
  const { secret, prefix = '', ...others } = value;
  return (
    typeof secret === 'string' &&
    NAME.test(secret) &&
    typeof prefix === 'string' &&
    Object.keys(others).length === 0
  );
}

/** Each `{secret: NAME}` in a value, with its path. */
export function secretRefsIn(value: unknown, path: ValuePath = []): { path: ValuePath; name: string }[] {
  if (isSecretRef(value)) return [{ path, name: value.secret }];
  if (Array.isArray(value)) return value.flatMap((item, index) => secretRefsIn(item, [...path, index]));
  return isJsonObject(value)
    ? Object.entries(value).flatMap(([key, child]) => secretRefsIn(child, [...path, key]))
    : [];
}

export function replaceSecretRefs(
  value: Json,
  replace: (ref: SecretRef, path: ValuePath) => Json,
  path: ValuePath = [],
): Json {
  if (isSecretRef(value)) return replace(value, path);
  if (Array.isArray(value))
    return value.map((item, index) => replaceSecretRefs(item, replace, [...path, index]));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, replaceSecretRefs(child, replace, [...path, key])]),
  );
}
