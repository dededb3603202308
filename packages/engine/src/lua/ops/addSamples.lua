local Batch = require('lib.batch')
local Hash = require('lib.hash')
local Transaction = require('lib.transaction')

local KEPT_MS = 25 * 3600000

--- Each hour has a hash of its series. The field with no name has the last minute that was added.
---@param args AddSamplesArgs
return function(args)
  local minute = math.floor(Batch.now / 60000)
  local hash = Hash.open(Batch.prefix .. 'samples:' .. math.floor(minute / 60))
  if tonumber(hash:get('')) == minute then
    return
  end
  hash:set('', tostring(minute))
  for series, value in pairs(args.values) do
    hash:set(series, ('%s%d:%s '):format(hash:get(series) or '', minute, value))
  end
  Transaction.write('PEXPIRE', hash.key, { KEPT_MS })
end
