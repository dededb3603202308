local Announcements = require('lib.announcements')
local Batch = require('lib.batch')
local Lifecycle = require('lib.lifecycle')
local Messages = require('lib.messages')
local Status = require('lib.status')
local Tasks = require('lib.tasks')

---@param args AnnounceArgs
---@return AnnounceResult
return function(args)
  local alert = args.alert
  local origin, isOver = Status.originOf(alert.url), alert.event == 'up'
  local last = Announcements.of(origin)
  if last and last.message == args.id then
    return { isNew = true }
  end
  local isOpen = last ~= nil and not last.isOver
  -- A worker that was the leader until just now may have announced it, and even its end.
  if isOver ~= isOpen or (last and (last.since == alert.since) ~= isOver) then
    return { isNew = false }
  end

  Announcements.set(origin, { url = alert.url, since = alert.since, isOver = isOver or nil, message = args.id })
  if args.body then
    local message = Messages.open(args.id, 'alert')
    Tasks.setText(message, 'result', Batch.text(args.body))
    Lifecycle.oweWebhook(message)
  end
  return { isNew = true }
end
