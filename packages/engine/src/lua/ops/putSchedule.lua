local Batch = require('lib.batch')
local Lifecycle = require('lib.lifecycle')
local Memory = require('lib.memory')
local Messages = require('lib.messages')
local Providers = require('lib.providers')
local Reply = require('lib.reply')
local Schedules = require('lib.schedules')
local Tasks = require('lib.tasks')
local constants = require('constants')

---@param args PutScheduleArgs
---@return PutScheduleResult
return function(args)
  if Providers.isAnyClosed(args) then
    return { refused = 'no_provider' }
  elseif Memory.share() > constants.MEMORY_FULL then
    return { refused = 'store_full' }
  end
  local message, settings, now = Messages.open(args.id, 'schedule'), args.settings, Batch.now
  local schedule = message.schedule
    or { name = args.name, settings = settings, after = now, createdAt = now, updatedAt = now }
  if schedule.settings.cron ~= settings.cron or schedule.settings.timezone ~= settings.timezone then
    schedule.after = math.max(schedule.after, now)
  end
  schedule.settings, schedule.updatedAt = settings, now
  Providers.countFor(message, -1)
  message.schedule, message.isKept, message.providers = schedule, true, args.providers[1] and args.providers
  Providers.countFor(message, 1)
  Tasks.setText(message, 'spec', Batch.text(args.spec))
  Schedules.names:put(args.name, 0)
  Lifecycle.oweWebhook(message)
  Reply.give(args.id, 'state')
  return {}
end
