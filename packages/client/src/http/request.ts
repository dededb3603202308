// One try of a request. Each runtime has its own way to make it, and the transport does all the rest.

export interface HttpRequest {
  url: string;
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  headers: Record<string, string>;
  body: string | undefined;
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

export interface HttpAnswer {
  status: number;
  retryAfter: string | null | undefined;
  text: string;
}

export interface NoAnswer {
  /** `lasting` is what another try would meet again, such as a bad certificate. */
  failure: 'timeout' | 'network' | 'lasting';
  message: string;
}

/** It follows no redirect, which would turn a create into a GET, or take the key elsewhere. */
export type SendOnce = (request: HttpRequest) => Promise<HttpAnswer | NoAnswer>;
