local Batch = require('lib.batch')
local Groups = require('lib.groups')
local Lifecycle = require('lib.lifecycle')
local Tasks = require('lib.tasks')

---@param args EndGroupArgs
return function(args)
  local part = Groups.find(args.name)
  if not part or part.hasEnded or part.closedAt ~= args.closedAt then
    return
  end
  local message = part.message and Tasks.edit(part.message)
  if message then
    message.isKept = nil
    Tasks.setText(message, 'result', Batch.text(args.body))
    Lifecycle.oweWebhook(message)
  end
  part.hasEnded, part.message = true, nil
  Groups.save(part)
  Groups.review(args.name, args.keepMs)
end
