local Schedules = require('lib.schedules')

---@param args ListSchedulesArgs
---@return ListSchedulesResult
return function(args)
  return { names = redis.call('ZRANGEBYLEX', Schedules.names.key, '(' .. args.after, '+', 'LIMIT', 0, args.count) }
end
