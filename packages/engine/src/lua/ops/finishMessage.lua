local Messages = require('lib.messages')

---@param args FinishMessageArgs
---@return FinishMessageResult
return function(args)
  local report = { id = args.id, fencingToken = args.fencingToken, step = args.step }
  local isTaken = Messages.claimed(report) ~= nil
  Messages.finish(report, args.task)
  return { isTaken = isTaken }
end
