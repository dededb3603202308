import type { SendOnce } from './request.ts';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export function sendWith(fetch: Fetch): SendOnce {
  return async ({ url, timeoutMs, signal, ...request }) => {
    const deadline = new AbortController();
    // Not AbortSignal.timeout, whose timer would outlive the request.
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    try {
      const either = signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal;
      const response = await fetch(url, { ...request, redirect: 'manual', signal: either });
      return { status: response.status, retryAfter: response.headers.get('retry-after'), text: await response.text() };
    } catch (error) {
      if (deadline.signal.aborted) return { failure: 'timeout', message: `Timeout after ${timeoutMs} ms` };
      const { message, cause } = Object(error) as Error;
      return { failure: 'network', message: (cause as Error | undefined)?.message || message };
    } finally {
      clearTimeout(timer);
    }
  };
}

export const sendOnce: SendOnce = sendWith((url, init) => fetch(url, init));
