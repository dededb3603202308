local Messages = require('lib.messages')
local Tasks = require('lib.tasks')

---@param args AssignArgs
---@return AssignResult
return function(args)
  local isAssigned = Messages.mayMakeTask(args)
  if isAssigned then
    Tasks.edit(args.id).assignment = { task = args.task, step = args.step }
  end
  return { isAssigned = isAssigned }
end
