local History = require('lib.history')
local Retention = require('lib.retention')
local Tasks = require('lib.tasks')

---@param args DropExpiredArgs
return function(args)
  -- A history has been turned on since they were listed, and may have some of them.
  if History.token() then
    return
  end
  for _, listed in ipairs(args.tasks) do
    local task = Tasks.peekListed(listed.id)
    if task and task.settledAt and (task.revision or 0) == listed.revision then
      if listed.keepUntil then
        Retention.remove(task.id)
        Retention.expiries:add(task.id, listed.keepUntil)
      else
        Tasks.drop(task)
        Tasks.freeKey(task.key, task.id)
        if task.group then
          require('lib.groups').review(task.group, 0)
        end
      end
    end
  end
end
