-- How each route has behaved. A route has a hash of tallies: one for each hour, and their `total`, so a read needs no sum.
-- The last hour's minutes are in it too: the latest whole, as `minute`, and the others condensed, in a ring of 60 fields.
-- The calls of all routes together are kept in the same way, under the name "all".
local Batch = require('lib.batch')
local Hash = require('lib.hash')
local OutageTimeouts = require('lib.outage_timeouts')
local SortedSet = require('lib.sorted_set')
local Transaction = require('lib.transaction')

---@class StatisticsModule
local Statistics = {}

local NONCES_LENGTH = 120
local HOURS, HOUR_MS, MINUTE_MS = 24, 3600 * 1000, 60 * 1000
--- The percentiles that a condensed tally keeps. Those around the 95th serve when an origin's routes are added up.
local KEPT_PERCENTILES = { 50, 90, 95, 99, 100 }

Statistics.MOST_ROUTES = 1000
--- By when each was last called.
Statistics.routes = SortedSet.open(Batch.prefix .. 'destinations')
Statistics.minute = math.floor(Batch.now / MINUTE_MS)

local hour = math.floor(Batch.now / HOUR_MS)
---@type table<string, Hash>
local hashes = {}

---@param route string
local function hashOf(route)
  hashes[route] = hashes[route] or Hash.open(Batch.prefix .. 'destination:' .. route)
  return hashes[route]
end

---@param sum Tally
---@param tally Tally
---@param sign 1 | -1
---@return Tally
local function add(sum, tally, sign)
  for name, count in pairs(tally) do
    local value = (sum[name] or 0) + sign * count
    sum[name] = value > 0 and value or nil
  end
  return sum
end

--- Moves each call up to the bucket of the next percentile that is kept, which leaves a handful of numbers.
---@param tally Tally
---@return Tally
local function condense(tally)
  local buckets, count = {}, 0.0
  for name, calls in pairs(tally) do
    if tonumber(name) then
      buckets[#buckets + 1], count = tonumber(name), count + calls
    end
  end
  table.sort(buckets)
  local condensed, seen, placed, kept = { timeouts = tally.timeouts, errors = tally.errors }, 0.0, 0.0, 1
  for _, bucket in ipairs(buckets) do
    local name = tostring(bucket)
    seen = seen + tally[name]
    while KEPT_PERCENTILES[kept] and seen * 100 >= count * KEPT_PERCENTILES[kept] do
      condensed[name], placed, kept = (condensed[name] or 0) + seen - placed, seen, kept + 1
    end
  end
  return condensed
end

---@param hash Hash
---@param field string
---@param tally Tally
local function addToHour(hash, field, tally)
  for _, each in ipairs({ field, 'total' }) do
    hash:set(each, cjson.encode(add(hash:getJson(each) or {}, tally, 1)))
  end
end

---@param hash Hash
---@param tally Tally
local function addToMinute(hash, tally)
  ---@type Period?
  local latest = hash:getJson('minute')
  if latest and latest.start ~= Statistics.minute then
    latest.tally = condense(latest.tally)
    hash:set('minute ' .. latest.start % 60, cjson.encode(latest))
    latest = nil
  end
  latest = latest or { start = Statistics.minute, minutes = 1, tally = {} }
  add(latest.tally, tally, 1)
  hash:set('minute', cjson.encode(latest))
end

---@param hash Hash
local function dropOldHours(hash)
  for _, field in ipairs(hash:fields()) do
    if (tonumber(field) or hour) < hour - HOURS then
      hash:set('total', cjson.encode(add(hash:getJson('total') or {}, hash:getJson(field), -1)))
      hash:set(field, nil)
    end
  end
end

---@param route string
---@param sample CallSample?
local function excludeOutages(route, sample)
  local hash = hashOf(route)
  for _, timeouts in ipairs(OutageTimeouts.take(hash, route, sample)) do
    local field = tostring(math.floor(timeouts.at / HOUR_MS))
    if hash:get(field) then
      addToHour(hash, field, timeouts.exclusions)
    end
  end
end

---@param route string
---@return Tally
function Statistics.lastDay(route)
  dropOldHours(hashOf(route))
  excludeOutages(route)
  return hashOf(route):getJson('total') or {}
end

--- Adds the minutes and hours that the route has stored to a list. Some may be out of date.
---@param route string
---@param periods Period[]
function Statistics.addPeriods(route, periods)
  local hash = hashOf(route)
  for _, field in ipairs(hash:fields()) do
    if tonumber(field) then
      periods[#periods + 1] = { start = tonumber(field) * 60, minutes = 60, tally = hash:getJson(field) }
    elseif field:find('^minute') then
      periods[#periods + 1] = hash:getJson(field)
    end
  end
end

--- A sample with no calls only lists the route.
---@param route string
---@param sample CallSample
---@param nonce string
function Statistics.add(route, sample, nonce)
  local hash, field = hashOf(route), tostring(hour)
  if route ~= 'all' then
    Statistics.routes:put(route, Batch.now)
  end
  -- Other workers may have saved between a save and its repeat.
  local nonces = hash:get('nonce') or ''
  if not next(sample.tally) or (' ' .. nonces .. ' '):find(' ' .. nonce .. ' ', 1, true) then
    return
  end
  if not hash:get(field) then
    dropOldHours(hash)
  end
  addToHour(hash, field, sample.tally)
  addToMinute(hash, sample.tally)
  if route ~= 'all' then
    excludeOutages(route, sample)
  end
  hash:set('nonce', (nonces .. ' ' .. nonce):sub(-NONCES_LENGTH))
  Transaction.write('PEXPIRE', hash.key, { HOURS * HOUR_MS })
end

--- Those that were called in the last day, the latest first.
---@return string[]
function Statistics.recentRoutes()
  local since = Batch.now - HOURS * HOUR_MS
  return redis.call('ZREVRANGEBYSCORE', Statistics.routes.key, '+inf', since, 'LIMIT', 0, Statistics.MOST_ROUTES)
end

--- Keeps only the routes that were called last.
function Statistics.trim()
  local routes = Statistics.routes
  Transaction.write('PEXPIRE', routes.key, { HOURS * HOUR_MS })
  for _, route in ipairs((routes:first(math.max(routes:count() - Statistics.MOST_ROUTES, 0)))) do
    routes:remove(route)
    Transaction.write('UNLINK', hashOf(route).key)
  end
end

return Statistics
