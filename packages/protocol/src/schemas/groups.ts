import { fields, text, url } from './fields.ts';

export const groupName = text(200);

export const groupClosing = fields({
  onCompleteUrl: url.optional().describe('Where `group.ended` goes, once all its tasks have ended'),
}).meta({ id: 'GroupClosing' });

export const groupsQuery = fields({ cursor: groupName.optional() });
