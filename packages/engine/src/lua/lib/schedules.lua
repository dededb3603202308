-- What the Lua keeps of schedules. It knows nothing of cron: a worker works out each step, and when the next is due.
local Batch = require('lib.batch')
local SortedSet = require('lib.sorted_set')
local Tasks = require('lib.tasks')

---@class SchedulesModule
local Schedules = {}

local MOST_RUNS = 10

Schedules.names = SortedSet.open(Batch.prefix .. 'schedule-names')

--- The message and its schedule, unless that has been deleted.
---@param id string
---@return Task?
---@return ScheduleState?
function Schedules.edit(id)
  local schedule = (Tasks.peek(id) or {}).schedule
  return schedule and Tasks.edit(id), schedule
end

---@generic Item
---@param list Item[]?
---@param item Item
---@return Item[]
local function withLatest(list, item)
  list = list or {}
  list[#list + 1] = item
  if #list > MOST_RUNS then
    table.remove(list, 1)
  end
  return list
end

---@param schedule ScheduleState
---@param run RunState
function Schedules.addRun(schedule, run)
  schedule.runs = withLatest(schedule.runs, run)
  if run.task then
    schedule.unended = withLatest(schedule.unended, run.task)
  end
end

---@param schedule ScheduleState
---@param ids string[]
local function forgetEnded(schedule, ids)
  local hasEnded, unended = {}, nil
  for _, id in ipairs(ids) do
    hasEnded[id] = true
  end
  for _, id in ipairs(schedule.unended or {}) do
    if not hasEnded[id] then
      unended = withLatest(unended, id)
    end
  end
  schedule.unended = unended
end

---@param message Task
---@param step ScheduleStep
---@param made string?
function Schedules.takeStep(message, step, made)
  local schedule = assert(message.schedule)
  schedule.after, schedule.missedUpTo = math.max(schedule.after, step.after), step.missedUpTo
  schedule.attendedAt, schedule.claimedAt = schedule.claimedAt, nil
  forgetEnded(schedule, step.ended or {})
  for _, run in ipairs(step.skipped or {}) do
    Schedules.addRun(schedule, run)
  end
  if made then
    Schedules.addRun(schedule, { at = assert(step.at), task = made })
  end
end

return Schedules
