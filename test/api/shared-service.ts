import { afterAll, beforeAll } from '@jest/globals';
import { cleanUp } from '../support/cleanup.ts';
import { startRedis, type TestRedis } from '../support/redis.ts';
import { type Service, startService } from '../support/service.ts';

/** One service for all of a file's tests. It is filled in before the first of them runs. */
export function sharedService(env?: NodeJS.ProcessEnv): Service & { redis: TestRedis } {
  const shared = {} as Service & { redis: TestRedis };
  beforeAll(async () => {
    const redis = await startRedis();
    Object.assign(shared, await startService(redis, { env }), { redis });
  });
  afterAll(cleanUp);
  return shared;
}
