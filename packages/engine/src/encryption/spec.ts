// A spec is stored as it is shown, with its credentials redacted. The fields that this changed are one encrypted value.
import { type Keyring, REDACTED, redactNested, redactRequestHeaders, redactUrl } from '@holdline/core';
import type { PollRule, TaskSpec } from '../spec.ts';

export function redactPollConfig(config: PollRule): PollRule {
  const { urlTemplate, resultUrlTemplate } = config;
  return {
    ...config,
    urlTemplate: redactUrl(urlTemplate),
    resultUrlTemplate: resultUrlTemplate && redactUrl(resultUrlTemplate),
  };
}

function differ<Value extends object>(given: Value, shown: Value): boolean {
  for (const name in given) if (given[name] !== shown[name]) return true;
  return false;
}

/** The redacted form of each field that has a credential. */
function redactedFields(spec: TaskSpec): Partial<TaskSpec> {
  const { targetUrl, onCompleteUrl, headers, pollConfig, signal, pollValues, nested } = spec;
  const fields: Partial<TaskSpec> = {};
  const [target, onComplete] = [redactUrl(targetUrl), onCompleteUrl && redactUrl(onCompleteUrl)];
  if (target !== targetUrl) fields.targetUrl = target;
  if (onComplete !== onCompleteUrl) fields.onCompleteUrl = onComplete;
  const shownHeaders = headers && redactRequestHeaders(headers);
  if (headers && differ(headers, shownHeaders as typeof headers)) fields.headers = shownHeaders;
  const shownPoll = pollConfig && redactPollConfig(pollConfig);
  if (pollConfig && differ(pollConfig, shownPoll as PollRule)) fields.pollConfig = shownPoll;
  if (signal) fields.signal = { ...signal, secret: REDACTED };
  if (pollValues) fields.pollValues = null;
  const shownNested = nested && redactNested(nested);
  if (shownNested !== nested) fields.nested = shownNested;
  return fields;
}

/** The spec as it is stored, which is the same one if it has no credentials. */
export function encryptSpec(spec: TaskSpec, keyring: Keyring): TaskSpec {
  if (spec.encrypted) return spec;
  const redacted = redactedFields(spec);
  let secrets: Record<string, unknown> | undefined;
  for (const name in redacted) {
    secrets ??= {};
    secrets[name] = spec[name as keyof TaskSpec];
  }
  if (!secrets) return spec;
  const stored = Object.assign({ ...spec }, redacted);
  // Bound to the target, so that someone who can write to Redis cannot have the credentials sent elsewhere.
  stored.encrypted = keyring.encrypt(JSON.stringify(secrets), stored.targetUrl);
  return stored;
}

/** The spec with its credentials. One that cannot be decrypted is given as it is, and so still has `encrypted`. */
export function decryptSpec(stored: TaskSpec, keyring: Keyring): TaskSpec {
  const secrets = stored.encrypted && keyring.decrypt(stored.encrypted, stored.targetUrl);
  if (!secrets) return stored;
  const spec: TaskSpec = Object.assign({ ...stored }, JSON.parse(secrets));
  spec.encrypted = null;
  return spec;
}
