local Batch = require('lib.batch')
local Reservations = require('lib.reservations')
local Tasks = require('lib.tasks')

--- A worker that dies can leave a reservation behind. No shard is away for this long with one that is still needed.
local KEPT_MS = 366 * 24 * 3600000

---@param args ReserveArgs
---@return ReserveResult
return function(args)
  local ids = Reservations.ids
  -- A batch that is sent again must not bring back one that has been used.
  if Tasks.peek(args.id) or (Batch.isResent and args.id <= Tasks.newestDropped()) then
    return { refused = 'maybe_made' }
  end
  local refused = Reservations.refusal(args)
  if not (refused or ids:score(args.id .. ' revoked')) then
    ids:put(args.id, Batch.now)
  end
  for _, id in ipairs((ids:first(2, nil, Batch.now - KEPT_MS))) do
    ids:remove(id)
  end
  return { refused = refused }
end
