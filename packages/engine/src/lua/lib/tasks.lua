-- Loads and saves tasks. A task is a hash: `state`, the small JSON that operations change, beside texts that the Lua never
-- parses. Its indexes, its timer and its retention follow from its state when it is saved, so no operation can forget them.
local Batch = require('lib.batch')
local Faults = require('lib.faults')
local Hash = require('lib.hash')
local Indexes = require('lib.indexes')
local Retention = require('lib.retention')
local RouteCounts = require('lib.route_counts')
local Shard = require('lib.shard')
local SortedSet = require('lib.sorted_set')
local Status = require('lib.status')
local Timers = require('lib.timers')
local Transaction = require('lib.transaction')
local constants = require('constants')

---@class TasksModule
local Tasks = {}

local LARGE_TEXT = 4096
local KEY_PREFIX = Batch.prefix .. 'task:'
local TIMER_SEQUENCE = '%014.0f'
local TIMER_SEQUENCE_LENGTH = 14

---@class (exact) Task : TaskState
---@field id string

--- A task that the batch has loaded. This is not a Hash, because the tables of one would double the cost of a task.
---@class (exact) TaskEntry
---@field task Task
---@field key string
---@field status IndexName | false With the next two: the indexes that it is in.
---@field webhook IndexName | false
---@field inHistory? IndexName
---@field count string | false The count of its route that it is in.
---@field change false | 'edited' | 'dropped'
---@field texts false | table<TextName, string | false> The texts to write, or with false to delete.
---@field saved false | string The state to write.

---@type table<string, TaskEntry>
local entries = {}
---@type string[]
local changed = {}

--- The id of the task that has each idempotency key, by the key's digest. The task may be in the history.
Tasks.keyOwners = Hash.open(Batch.prefix .. 'idempotency')

--- Tasks that could not be loaded or saved, by when that was. They have left the place where they were found, so that
--- they hold up no other task, and a repair puts them back.
Tasks.quarantine = SortedSet.open(Batch.prefix .. 'quarantine')

---@param id string
---@return string
function Tasks.key(id)
  return KEY_PREFIX .. id
end

---@param id string
---@param key string
---@param state TaskState
---@param isStored boolean
---@return TaskEntry
local function remember(id, key, state, isStored)
  local task = state --[[@as Task]]
  task.id = id
  ---@type TaskEntry
  local entry = {
    task = task,
    key = key,
    status = false,
    webhook = false,
    count = false,
    change = false,
    texts = false,
    saved = false,
  }
  if isStored then
    local inHistory
    entry.status, entry.webhook, inHistory = Indexes.namesFor(task)
    entry.count = RouteCounts.nameFor(task)
    -- It is seldom set, and a ninth field doubles the size of a table.
    if inHistory then
      entry.inHistory = inHistory
    end
  end
  entries[id] = entry
  return entry
end

--- For looking only: changes to it are not saved.
---@param id string
---@return Task?
function Tasks.peek(id)
  local entry = entries[id]
  if entry then
    return entry.change ~= 'dropped' and entry.task or nil
  end
  local key = KEY_PREFIX .. id
  local state = redis.call('HGET', key, 'state')
  return state and remember(id, key, cjson.decode(state), true).task or nil
end

---@param id string
---@return Task?
function Tasks.edit(id)
  local entry = entries[id] or (Tasks.peek(id) and entries[id])
  if not entry or entry.change == 'dropped' then
    return nil
  elseif not entry.change then
    entry.change = 'edited'
    changed[#changed + 1] = id
    local task = entry.task
    if task.settledAt or task.revision then
      task.revision = (task.revision or 0) + 1
    end
  end
  return entry.task
end

--- Edits tasks that an operation came upon and was not asked about. A faulty one goes into quarantine.
---@param ids string[]
---@param action fun(task: Task)
---@param take? fun(id: string): boolean Asked before each. At false, the rest are left.
function Tasks.editEach(ids, action, take)
  Faults.forEachTask(ids, function(id)
    if take and not take(id) then
      return false
    elseif Batch.faulty[id] then
      Tasks.quarantine:put(id, Batch.now)
    else
      local task = Tasks.edit(id)
      if task then
        action(task)
      end
    end
  end)
end

--- For a task that retention has listed. One that is gone leaves that list, and so does a faulty one, for quarantine.
---@param id string
---@return Task?
function Tasks.peekListed(id)
  local isReadable, task = pcall(Tasks.peek, id)
  if not isReadable or Batch.faulty[id] then
    Tasks.quarantine:put(id, Batch.now)
  elseif task then
    return task
  end
  Retention.remove(id)
end

---@param digest string?
---@param id string
function Tasks.freeKey(digest, id)
  if digest and Tasks.keyOwners:get(digest) == id then
    Tasks.keyOwners:set(digest, nil)
  end
end

--- For an id that `peek` has not found.
---@param id string
---@param state TaskState
---@return Task
function Tasks.add(id, state)
  local task = remember(id, KEY_PREFIX .. id, state, false).task
  Tasks.edit(id)
  return task
end

--- As the batch has left it so far.
---@param id string
---@param name TextName
---@return string?
function Tasks.text(id, name)
  local entry = entries[id]
  local text = entry and entry.texts and entry.texts[name]
  return text or redis.call('HGET', Tasks.key(id), name) or nil
end

---@param task Task
---@param name TextName
---@param text string? Nil deletes it.
function Tasks.setText(task, name, text)
  if text and #text > LARGE_TEXT then
    -- These are replaced again and again, and must not add up.
    local replaced = (name == 'progress' or name == 'spec')
        and task.bytes
        and redis.call('HSTRLEN', Tasks.key(task.id), name)
      or 0
    task.bytes = (task.bytes or 0) + #text - (replaced > LARGE_TEXT and math.min(replaced, #text) or 0)
  end
  local entry = entries[task.id]
  entry.texts = entry.texts or {}
  entry.texts[name] = text or false
end

--- Takes a settled task out of Redis. Its idempotency key stays.
---@param task Task
function Tasks.drop(task)
  Tasks.edit(task.id)
  entries[task.id].change = 'dropped'
  Retention.remove(task.id)
  if task.id > Tasks.newestDropped() then
    Shard.hash:set('newest-dropped', task.id)
  end
end

--- No task with a higher id has left Redis.
---@return string
function Tasks.newestDropped()
  return Shard.hash:get('newest-dropped') or ''
end

--- Whether this batch has dropped the task, which therefore cannot be added in it.
---@param id string
---@return boolean
function Tasks.isDropped(id)
  return entries[id] ~= nil and entries[id].change == 'dropped'
end

--- The state as this batch saved it, if it did.
---@param id string
---@return string?
function Tasks.savedState(id)
  local entry = entries[id]
  return entry and entry.saved or nil
end

---@param task Task
function Tasks.tellWatchers(task)
  if task.watchedUntil and task.watchedUntil > Batch.now then
    Transaction.publish('changed', task.id)
  end
end

--- The tasks of a queue share a group of timers, which keeps their order.
---@param task Task
---@param timer Timer
---@return string group
---@return string name
local function timerOf(task, timer)
  local group = task.queue and 'queue ' .. task.queue or Status.originOf(task.route)
  return group, TIMER_SEQUENCE:format(timer.sequence) .. task.id
end

---@param timerName string
---@return string
function Tasks.idOfTimer(timerName)
  return timerName:sub(TIMER_SEQUENCE_LENGTH + 1)
end

---@param task Task
local function setTimer(task)
  if task.timer then
    local group, name = timerOf(task, task.timer)
    Timers.set(group, name, task.timer.at)
  end
end

--- Gives a task from quarantine the timer and the retention that its state says it has.
---@param task Task
function Tasks.restore(task)
  setTimer(task)
  if task.settledAt then
    Retention.add(task)
  end
end

---@param task Task
local function updateTimer(task)
  local at, timer = Status.nextMoment(task), task.timer
  if at == (timer and timer.at) then
    return
  end
  if timer then
    Timers.cancel(timerOf(task, timer))
  end
  task.timer = at and { at = at, sequence = Shard.nextSequence() }
  setTimer(task)
end

---@param entry TaskEntry
---@param status IndexName | false
---@param webhook IndexName | false
---@param inHistory IndexName?
local function updateIndexes(entry, status, webhook, inHistory)
  local task = entry.task
  if entry.status ~= status then
    Indexes.move(task.id, entry.status, status)
    if not (entry.status and status) then
      Indexes.setTerms(task, status ~= false)
    end
    if task.watchedUntil then
      Tasks.tellWatchers(task)
    end
  end
  if entry.webhook ~= webhook then
    Indexes.move(task.id, entry.webhook, webhook)
  end
  if entry.inHistory ~= inHistory then
    Indexes.move(task.id, entry.inHistory, inHistory)
  end
  local count = RouteCounts.nameFor(task)
  if count ~= entry.count then
    RouteCounts.add(entry.count, -1)
    RouteCounts.add(count, 1)
  end
end

--- Deletes the texts, and gives what is kept of the state: enough to refuse its key, and to lead its token to its retry.
---@param entry TaskEntry
---@return TaskState
local function toTombstone(entry)
  local task = entry.task
  entry.texts = {}
  for _, name in ipairs(constants.VIEWS.all) do
    entry.texts[name] = false
  end
  return {
    isErased = true,
    status = task.status,
    route = '',
    key = task.key,
    retriedAs = task.retriedAs,
    tokenPassed = task.tokenPassed,
    endedAt = task.endedAt,
    settledAt = task.settledAt,
    retentionMs = task.retentionMs,
    revision = task.revision,
    isInHistory = task.isInHistory,
    lastCommand = task.lastCommand,
  }
end

---@param id string
local function save(id)
  local entry = entries[id]
  local task = entry.task
  updateTimer(task)
  if entry.change == 'dropped' or (task.purpose and not (task.isKept or Status.owesWebhook(task))) then
    updateIndexes(entry, false, false)
    return Transaction.write('UNLINK', entry.key)
  end
  updateIndexes(entry, Indexes.namesFor(task))
  if task.endedAt and not (task.settledAt or task.callRequest or task.purpose or Status.owesAnything(task)) then
    task.settledAt = Batch.now
    Retention.add(task)
  end
  -- The id is in the key.
  task.id = nil
  entry.saved = cjson.encode(task.isErased and toTombstone(entry) or task)
  task.id = id
end

---@param write Write
local function flush(_, write)
  for index = 1, #changed do
    local entry = entries[changed[index]]
    local fields = { 'state', entry.saved }
    if entry.texts then
      for name, text in pairs(entry.texts) do
        if text then
          fields[#fields + 1], fields[#fields + 2] = name, text
        else
          write('HDEL', entry.key, { name })
        end
      end
    end
    if entry.saved then
      write('HSET', entry.key, fields)
    end
  end
end

function Tasks.save()
  Transaction.enlist({ flush = flush })
  Faults.forEachTask(changed, save)
end

return Tasks
