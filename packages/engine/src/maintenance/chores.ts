import type { Shard } from '../batching/shard.ts';

/** One bounded round of work that only a shard's leader does. It answers whether there is more to do at once. */
export type Chore = (shard: Shard) => Promise<boolean>;

export const repair: Chore = async (shard) => (await shard.runChore('repair', {})).result.more;
