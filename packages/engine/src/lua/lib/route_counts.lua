-- How many requests are held, and how many wait for a retry: for each route, for each origin, and under "all" for the shard.
local Batch = require('lib.batch')
local Hash = require('lib.hash')
local Status = require('lib.status')

---@class RouteCountsModule
local RouteCounts = {}

local counts = Hash.open(Batch.prefix .. 'route-counts')

--- The name of the route's count that the task is in, if any.
---@param task Task
---@return string | false
function RouteCounts.nameFor(task)
  local request, webhook = task.webhookRequest or task.callRequest, task.webhook
  if task.purpose and task.purpose ~= 'groupEnded' then
    return false
  elseif request and request.place == 'hold' then
    return 'held ' .. (webhook and task.webhookRoute or task.pollRoute or task.route)
  elseif webhook and webhook.dueAt then
    return 'retrying ' .. task.webhookRoute
  end
  return task.status == 'delayed' and task.attempts ~= nil and 'retrying ' .. task.route
end

---@param what 'held' | 'retrying'
---@param url string
---@return number
function RouteCounts.get(what, url)
  return tonumber(counts:get(what .. ' ' .. url)) or 0
end

---@param name string | false
---@param change number
function RouteCounts.add(name, change)
  if not name then
    return
  end
  local what, route = name:match('^(%a+) (.*)')
  for _, url in ipairs({ route, Status.originOf(route), 'all' }) do
    local count = RouteCounts.get(what, url) + change
    counts:set(what .. ' ' .. url, count > 0 and tostring(count) or nil)
  end
end

return RouteCounts
