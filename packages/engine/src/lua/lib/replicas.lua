-- How many replicas a batch must wait for: all that the master has had. One that is missing may have been promoted, so no
-- batch runs until it is back, or a process has made sure that it was not. batching/replication.ts is the other side.
-- The count is kept in the shard, so that it also binds a process that starts in the middle of a failover.
local Batch = require('lib.batch')
local Shard = require('lib.shard')

---@class ReplicasModule
local Replicas = {}

--- A replica reports every second. Redis would list a silent one as online for a minute.
local MOST_LAG_SECONDS = 2
--- A replica that cannot finish its copy must not stop the service, so it is waited for this long, once an hour.
local LONGEST_COPY_MS, FORGET_COPY_MS = 60000, 3600000
--- The start of an absence that there is no use in waiting out.
local LONG_AGO = 1

---@type fun(command: string, ...): any
local call = redis.call

---@alias Absence { since: number, forMs: number }

--- A client with no port is taking a backup. A replica whose copy has not been begun will find this batch in it.
---@param info string
---@return number inStep, number copying
local function countReplicas(info)
  local inStep, copying = 0, 0
  -- The lag is the difference of two clocks, and can be -1 as a second begins.
  for state, offset, lag in info:gmatch(',port=[1-9]%d*,state=([%w_]+),offset=(%d+),lag=(%-?%d+)') do
    if tonumber(lag) <= MOST_LAG_SECONDS then
      if state == 'online' and offset ~= '0' then
        inStep = inStep + 1
      elseif state ~= 'wait_bgsave' or call('INFO', 'persistence'):find('rdb_bgsave_in_progress:1', 1, true) then
        copying = copying + 1
      end
    end
  end
  return inStep, copying
end

--- A replica lacks what is written during its copy until some time after it is listed as online, and Sentinel may promote it
--- then, even over one that has everything. So it is waited for from the start of its copy.
---@param info string
---@return number
local function countAwaited(info)
  local inStep, copying = countReplicas(info)
  ---@type { since: number, inStep: number }?
  local copy = Shard.hash:getJson('copy')
  if copy and (inStep > copy.inStep or Batch.now - copy.since > FORGET_COPY_MS) then
    copy = nil
    Shard.hash:set('copy', nil)
  end
  if not copy and copying == 0 then
    return inStep
  end
  local since = copy and copy.since or Batch.now
  Shard.hash:set('copy', cjson.encode({ since = since, inStep = inStep }))
  return Batch.now - since < LONGEST_COPY_MS and inStep + copying or inStep
end

--- Gives the number to wait for, or else the absence that keeps the batch from running. Neither with no replica.
---@return number?, Absence?
function Replicas.check()
  if not Batch.excusedAbsence then
    return nil, nil
  end
  local info, stored = call('INFO', 'replication'), Shard.hash:get('replicas')
  if not stored and info:find('role:master\r\nconnected_slaves:0\r', 1, true) then
    return nil, nil
  end
  if not info:find('role:master', 1, true) then
    return nil, { since = Batch.now, forMs = 0 }
  end

  local count, history = countAwaited(info), info:match('master_replid:(%x+)')
  local had, storedHistory, missingSince = (stored or ''):match('^(%d+) (%x+) ?(%d*)$')
  if count < (tonumber(had) or 0) then
    -- A promoted replica goes on from its master's history. It may still be demoted by a Sentinel that has not heard of it.
    local isPromoted = storedHistory == info:match('master_replid2:(%x+)')
    local since = storedHistory == history and tonumber(missingSince) or isPromoted and LONG_AGO or Batch.now
    if since ~= Batch.excusedAbsence then
      Shard.hash:set('replicas', ('%s %s %.0f'):format(had, history, since))
      return nil, { since = since, forMs = math.abs(Batch.now - since) }
    end
  end
  -- Also when it is unchanged. WAIT covers only what came before its connection's last write, and a batch that writes
  -- nothing else, such as a repeated create, may answer from what the replicas do not have yet.
  Shard.hash:set('replicas', count > 0 and count .. ' ' .. history or nil)
  return count > 0 and count or nil, nil
end

return Replicas
