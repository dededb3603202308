local Batch = require('lib.batch')
local Transaction = require('lib.transaction')

---@param args CheckSessionArgs
---@return CheckSessionResult
return function(args)
  local key = Batch.prefix .. 'signed-out:' .. args.id
  if args.forMs then
    Transaction.write('SET', key, { 1, 'PX', args.forMs })
  end
  return { hasEnded = args.forMs ~= nil or redis.call('EXISTS', key) == 1 }
end
