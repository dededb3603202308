local Messages = require('lib.messages')
local Providers = require('lib.providers')
local Schedules = require('lib.schedules')

---@param args DeleteScheduleArgs
return function(args)
  local message, schedule = Schedules.edit(args.id)
  if message and schedule then
    Messages.settle(message)
    Providers.countFor(message, -1)
    message.schedule, message.isKept, message.providers = nil, nil, nil
    Schedules.names:remove(schedule.name)
  end
end
