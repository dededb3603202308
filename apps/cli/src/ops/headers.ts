import { isObject } from './exact-json.ts';

type Fields = Record<string, unknown>;

/** Lays `--header` values over a request's own, whatever the letter case of their names. */
export function withHeaders(request: Fields, headers: Record<string, string> | undefined): Fields {
  const own = request.headers ?? {};
  // Headers of the wrong shape are left for the API to name.
  if (!headers || !isObject(own)) return request;
  const replaced = Object.keys(headers).map((name) => name.toLowerCase());
  const kept = Object.entries(own).filter(([name]) => !replaced.includes(name.toLowerCase()));
  return { ...request, headers: { ...Object.fromEntries(kept), ...headers } };
}
