local Indexes = require('lib.indexes')

---@param args ListMessagesArgs
---@return ListMessagesResult
return function(args)
  return { ids = redis.call('ZRANGEBYLEX', Indexes.key('messages'), '(' .. args.after, '+', 'LIMIT', 0, args.count) }
end
