local Batch = require('lib.batch')
local Groups = require('lib.groups')
local Messages = require('lib.messages')
local Tasks = require('lib.tasks')

---@param args CloseGroupArgs
---@return CloseGroupResult
return function(args)
  local part, webhook = Groups.open(args.name), args.webhook
  if part.closedAt then
    return { refused = webhook and webhook.urlDigest ~= part.urlDigest and 'other_url' or nil }
  end
  part.closedAt, part.check = Batch.now, args.check
  if webhook then
    local message = Messages.open(webhook.id, 'groupEnded', webhook.route)
    message.isKept, message.group = true, args.name
    Tasks.setText(message, 'spec', Batch.text(args.spec))
    part.message, part.urlDigest = webhook.id, webhook.urlDigest
  end
  Groups.save(part)
  if args.isOwnShard then
    Groups.oweCheck(part)
  end
  return {}
end
