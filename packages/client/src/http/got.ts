import got, { RequestError } from 'got';
import type { SendOnce } from './request.ts';

const PASSING_ERRORS = [...(got.defaults.options.retry.errorCodes ?? []), 'EHOSTUNREACH', 'ECONNABORTED'];
const client = got.extend({ followRedirect: false, throwHttpErrors: false, retry: { limit: 0 } });

export const sendOnce: SendOnce = async ({ url, timeoutMs, ...request }) => {
  try {
    const { statusCode, headers, body } = await client(url, { ...request, timeout: { request: timeoutMs } });
    return { status: statusCode, retryAfter: headers['retry-after'], text: body };
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    const { code, message } = error;
    const failure = code === 'ETIMEDOUT' ? 'timeout' : PASSING_ERRORS.includes(code) ? 'network' : 'lasting';
    return { failure, message: message || code };
  }
};
