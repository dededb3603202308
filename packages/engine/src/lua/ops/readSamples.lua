local Batch = require('lib.batch')

---@param args ReadSamplesArgs
---@return ReadSamplesResult
return function(args)
  local minute, parts = math.floor(Batch.now / 60000), {}
  for hour = math.floor(minute / 60) - 24, math.floor(minute / 60) do
    parts[#parts + 1] = redis.call('HGET', Batch.prefix .. 'samples:' .. hour, args.series) or ''
  end
  return { samples = table.concat(parts), minute = minute }
end
