-- A shard's part of each group. Its counts change in the batch that makes or ends a task, which keeps them exact whoever
-- dies. When a closed part has nothing open, it owes a message, whose worker looks at all parts to see if the group has ended.
local Batch = require('lib.batch')
local Hash = require('lib.hash')
local Shard = require('lib.shard')
local SortedSet = require('lib.sorted_set')

---@class GroupsModule
local Groups = {}

local parts = Hash.open(Batch.prefix .. 'groups')
Groups.names = SortedSet.open(Batch.prefix .. 'group-names')
--- The groups that may have lost their last task, by when to look.
Groups.reviews = SortedSet.open(Batch.prefix .. 'group-reviews')

---@param name string
---@return GroupPart?
function Groups.find(name)
  return parts:getJson(name)
end

--- A shard gets its part when it first needs one.
---@param name string
---@return GroupPart
function Groups.open(name)
  local part = Groups.find(name)
  if part then
    return part
  end
  Groups.names:add(name, 0)
  local version = Shard.nextSequence()
  return { name = name, version = version, total = 0, completed = 0, failed = 0, timeout = 0, cancelled = 0, open = 0 }
end

---@param part GroupPart
function Groups.save(part)
  parts:set(part.name, cjson.encode(part))
end

---@param name string
function Groups.forget(name)
  parts:set(name, nil)
  Groups.names:remove(name)
end

---@param name string
---@return boolean
function Groups.isClosed(name)
  return (Groups.find(name) or {}).closedAt ~= nil
end

---@param part GroupPart
function Groups.oweCheck(part)
  local message = require('lib.messages').open(part.check, 'groupCheck')
  message.group = part.name
  require('lib.lifecycle').oweWebhook(message)
end

---@param name string
---@param opened 1 | -1
---@param counter? 'total' | Status
function Groups.count(name, opened, counter)
  local part = Groups.open(name)
  part.open = part.open + opened
  if counter then
    part[counter] = part[counter] + 1
  end
  Groups.save(part)
  if part.closedAt and part.open == 0 then
    Groups.oweCheck(part)
  end
end

---@param name string
---@param afterMs number
function Groups.review(name, afterMs)
  -- A score that changes shows the leader that its review, if one is under way, may have come too early.
  local at = Batch.now + afterMs
  Groups.reviews:put(name, at == Groups.reviews:score(name) and at + 1 or at)
end

return Groups
