-- A lease is a BullMQ job that a worker has locked: its right to claim requests, and to those that it has in flight.
-- This is the only file that knows BullMQ's keys and the private arguments of its script for adding a job.
local Batch = require('lib.batch')
local Hash = require('lib.hash')
local SortedSet = require('lib.sorted_set')
local Transaction = require('lib.transaction')

---@class LeasesModule
local Leases = {}

---@type RequestKind[]
Leases.KINDS = { 'call', 'webhook' }

---@type { kind: RequestKind, name: string, id: string }[]
local jobsToAdd = {}
--- By lease, which spares putting a key together for each report.
---@type table<RequestKind, table<string, SortedSet>>
local inFlight = { call = {}, webhook = {} }

--- Each kind of request has a BullMQ queue.
---@param kind RequestKind
---@param name string
local function bullKey(kind, name)
  return Batch.prefix .. kind .. ':' .. name
end

--- The leases that may have something in flight, by the time at which they last took a request.
---@param kind RequestKind
---@return SortedSet
function Leases.known(kind)
  return SortedSet.open(Batch.prefix .. 'leases:' .. kind)
end

--- The ids that a lease has in flight, scored by the number of the claim that took them.
---@param kind RequestKind
---@param lease string
---@return SortedSet
function Leases.inFlight(kind, lease)
  local known = inFlight[kind]
  known[lease] = known[lease] or SortedSet.open(Batch.prefix .. 'in-flight:' .. kind .. ':' .. lease)
  return known[lease]
end

---@param proof { kind: RequestKind, lease: string, lock: string }
---@return boolean
function Leases.isHeld(proof)
  return redis.call('GET', bullKey(proof.kind, proof.lease .. ':lock')) == proof.lock
end

---@param kind RequestKind
---@return boolean
function Leases.anyHeld(kind)
  return redis.call('LLEN', bullKey(kind, 'active')) > 0
end

--- Sees to it that a job waits for a worker to take it and claim. A notification is quicker, but can be lost. It names one
--- lease if it can, so that not all workers claim for one request.
---@param kind RequestKind
function Leases.offer(kind)
  Transaction.publish('ready', Batch.prefix .. kind .. ' ' .. (Leases.known(kind):last(1)[1] or ''))
  if redis.call('LLEN', bullKey(kind, 'wait')) == 0 then
    jobsToAdd[#jobsToAdd + 1] = { kind = kind, name = 'run', id = '' }
  end
end

--- Forgets leases that are over, and gives one whose job is gone a new job, whose worker recovers its requests.
---@param kind RequestKind
---@param most number
function Leases.repair(kind, most)
  local known = Leases.known(kind)
  for _, lease in ipairs((known:first(most))) do
    if Leases.inFlight(kind, lease):count() == 0 then
      known:remove(lease)
    elseif redis.call('EXISTS', bullKey(kind, lease)) == 0 then
      jobsToAdd[#jobsToAdd + 1] = { kind = kind, name = 'recover', id = lease }
    end
  end
end

--- BullMQ's stream of events cannot be turned off, and nothing here reads it.
---@param kind RequestKind
function Leases.keepFewEvents(kind)
  Hash.open(bullKey(kind, 'meta')):set('opts.maxLenEvents', '10')
end

--- Runs after the commit and in the same script, so a crash cannot come between a change and the job that follows it.
function Leases.addJobs()
  for _, job in ipairs(jobsToAdd) do
    local keys = {}
    for index, name in ipairs({ 'wait', 'paused', 'meta', 'id', 'completed', 'delayed', 'active', 'events', 'marker' }) do
      keys[index] = bullKey(job.kind, name)
    end
    local header = cmsgpack.pack({ bullKey(job.kind, ''), job.id, job.name, Batch.now })
    require('bullmq_add_job')(keys, { header, '{}', cmsgpack.pack({ attempts = 0 }) })
  end
end

return Leases
