-- The ids that messages on other shards have reserved here. ops/messages.ts says how they make a task exactly once.
local Batch = require('lib.batch')
local Memory = require('lib.memory')
local Queues = require('lib.queues')
local SortedSet = require('lib.sorted_set')
local constants = require('constants')

---@class ReservationsModule
local Reservations = {}

--- Each id, or "ID revoked", by when it was reserved. One that is in neither form has been used.
Reservations.ids = SortedSet.open(Batch.prefix .. 'reservations')

--- Why a message cannot have its task made now. A follow-up was accepted with its first task, so only a Redis that has no
--- room at all holds it back. A run is a new task like any other.
---@param origin { isFollowUp: boolean, queue?: string, bytes: number }
---@return 'queue_full' | 'store_full' | nil
function Reservations.refusal(origin)
  if origin.isFollowUp then
    return not Memory.take(origin.bytes) and 'store_full' or nil
  elseif origin.queue and Queues.isFull(origin.queue) then
    return 'queue_full'
  end
  return Memory.share() > constants.MEMORY_FULL and 'store_full' or nil
end

return Reservations
