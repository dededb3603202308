local Schedules = require('lib.schedules')

---@param args AddRunArgs
return function(args)
  local _, schedule = Schedules.edit(args.id)
  if not schedule then
    return
  end
  for _, run in ipairs(schedule.runs or {}) do
    if run.task == args.task then
      return
    end
  end
  Schedules.addRun(schedule, { at = args.at, task = args.task })
end
