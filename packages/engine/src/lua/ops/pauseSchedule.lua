local Batch = require('lib.batch')
local Lifecycle = require('lib.lifecycle')
local Schedules = require('lib.schedules')

---@param args PauseScheduleArgs
return function(args)
  local message, schedule = Schedules.edit(args.id)
  if message and schedule and args.isPaused ~= (schedule.isPaused or false) then
    schedule.isPaused, schedule.after = args.isPaused or nil, math.max(schedule.after, Batch.now)
    -- This shuts out a worker that is making a run.
    Lifecycle.oweWebhook(message)
  end
end
