import { Agent, request as httpRequest, type IncomingHttpHeaders } from 'node:http';

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever the server sent
  readonly json: any;
}

/** A header set to null is left out. */
export type RequestHeaders = Record<string, string | null>;

const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** `body` is sent as it is when it is text or bytes, else as JSON. */
export function request(method: string, url: string, body?: unknown, headers: RequestHeaders = {}): Promise<Answer> {
  const bytes = body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
  const given = Object.entries({ 'content-type': 'application/json', ...headers }).filter(([, value]) => value);
  return new Promise((resolve, reject) => {
    httpRequest(url, { method, agent, headers: Object.fromEntries(given) }, (response) => {
      const chunks: Buffer[] = [];
      response.on('error', reject).on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => {
        const text = Buffer.concat(chunks).toString();
        resolve({
          status: response.statusCode ?? 0,
          headers: response.headers,
          text,
          get json() {
            return JSON.parse(text);
          },
        });
      });
    })
      .on('error', reject)
      .end(bytes);
  });
}
