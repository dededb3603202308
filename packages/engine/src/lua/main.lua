-- Runs a batch of operations on one shard, as a transaction: nothing is written until all of them have run, and nothing
-- at all if one of them fails. batching/codec.ts writes the batch and reads the reply.
local Admission = require('lib.admission')
local Batch = require('lib.batch')
local Faults = require('lib.faults')
local History = require('lib.history')
local Leases = require('lib.leases')
local Limiters = require('lib.limiters')
local Queues = require('lib.queues')
local Replicas = require('lib.replicas')
local Reply = require('lib.reply')
local Requests = require('lib.requests')
local Shard = require('lib.shard')
local Tasks = require('lib.tasks')
local Timers = require('lib.timers')
local Transaction = require('lib.transaction')

local otherFormat = Shard.otherFormat()
if otherFormat then
  return { cjson.encode({ otherFormat = otherFormat }) }
end

local replicas, absence = Replicas.check()
if absence then
  Transaction.commit()
  return { cjson.encode({ absence = absence }) }
end

local operations = setmetatable({}, {
  __index = function(loaded, name)
    loaded[name] = require('ops.' .. name)
    return loaded[name]
  end,
})
local results = {}
---@type number?
local nextTimerInMs

Faults.try(function()
  local names, args = Batch.names, Batch.args
  for index = 1, #names do
    Reply.beginOperation(index)
    results[index] = operations[names[index]](args[index]) or false
  end
  Admission.run()
  Tasks.save()
  Queues.save()
  Limiters.save()
  Requests.save()
  nextTimerInMs = Timers.save()
  Shard.save()
end)
local fault = Faults.report()
if fault then
  return { cjson.encode({ rolledBack = fault }) }
end

Transaction.commit()
-- A job that cannot be added takes nothing back: the next repair adds it.
Faults.try(Leases.addJobs)
return Reply.build({
  results = results,
  nextTimerInMs = nextTimerInMs,
  replicas = replicas,
  history = History.token(),
  fault = Faults.report(),
})
