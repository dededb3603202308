local Batch = require('lib.batch')
local Reservations = require('lib.reservations')

---@param args RevokeArgs
---@return RevokeResult
return function(args)
  local ids, revoked = Reservations.ids, args.id .. ' revoked'
  local wasOpen = ids:discard(args.id)
  if args.forget then
    ids:discard(revoked)
  elseif wasOpen then
    ids:put(revoked, Batch.now)
  end
  return { wasUsed = not (args.forget or ids:score(revoked)) }
end
