local Groups = require('lib.groups')
local Shard = require('lib.shard')

local COUNTERS = { 'total', 'completed', 'failed', 'timeout', 'cancelled' }

--- What has joined since the part was read begins a new group of its name.
---@param args DropGroupArgs
return function(args)
  local seen = args.part
  local part = Groups.find(seen.name)
  if not part or part.version ~= seen.version then
    return
  elseif seen.closedAt then
    part.closedAt, part.check, part.urlDigest, part.hasEnded = nil, nil, nil, nil
  end
  local isEmpty = part.open == 0 and not part.closedAt
  for _, counter in ipairs(COUNTERS) do
    part[counter] = part[counter] - seen[counter]
    isEmpty = isEmpty and part[counter] == 0
  end
  if isEmpty then
    return Groups.forget(part.name)
  end
  part.version = Shard.nextSequence()
  Groups.save(part)
end
