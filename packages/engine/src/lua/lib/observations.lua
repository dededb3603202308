-- Feeds how requests end, here or on other shards, to their destinations' health.
local Batch = require('lib.batch')
local Health = require('policy.health')
local Holds = require('lib.requests').holds()
local Outage = require('policy.outage')
local Overload = require('policy.overload')
local Pace = require('policy.pace')
local Reply = require('lib.reply')
local Status = require('lib.status')
local Tasks = require('lib.tasks')

---@class ObservationsModule
local Observations = {}

---@param source string
---@param sign Sign?
---@return Observation
local function observation(source, sign)
  return { now = Batch.now, startedAt = Batch.now, source = source, sign = sign, inFlight = 0, isBacklogged = false }
end

--- The webhooks that failed before the receiver was known to be down join its hold, so as not to sit out a long pause
--- once it is back.
---@param hold Hold
---@param streak Streak?
local function recallWebhooks(hold, streak)
  Tasks.editEach(hold.record:find(' route webhook$') and streak and streak.sources or {}, function(task)
    if task.webhook and task.webhook.dueAt and not task.webhook.hasRetryAfter then
      task.webhook.dueAt = Batch.now
    end
  end)
end

---@param hold Hold
---@param seen Observation
local function observeFailureOrAnswer(hold, seen)
  if not (seen.sign or hold.health) then
    return
  end
  local health = Holds.edit(hold)
  local streak = health.streak
  seen.inFlight, seen.isBacklogged = hold.traffic.state.inFlight or 0, hold.state.backlog > 0
  local event = Health.observe(health, hold.scope --[[@as 'route' | 'origin']], seen)
  if event then
    Reply.tellShards({ event = event, record = hold.record, isClear = health.outage and health.outage.isClear })
  end
  if event == 'down' then
    recallWebhooks(hold, streak)
  end
end

---@param hold Hold
---@param seen Observation
local function observeRate(hold, seen)
  seen.isBacklogged = hold.state.backlog > 0
  if seen.sign == 'limited' then
    if Pace.countRefusal(Holds.edit(hold), seen) then
      Reply.tellShards({
        event = 'limited',
        record = hold.record,
        retryAfterMs = seen.retryAfterMs,
        recentAnswers = seen.recentAnswers,
      })
    end
  elseif not seen.sign and hold.health and hold.health.pace then
    Pace.countAnswer(Holds.edit(hold).pace, seen)
  end
end

--- Takes in the report on a request, and answers whether its destination is down.
---@param route RouteLimiter
---@param task Task
---@param request RequestState
---@param report FinishCallArgs | FinishWebhookArgs
---@return boolean
function Observations.add(route, task, request, report)
  local sign, kind = report.sign, route.kind
  local routeHold = Holds.open(route.url .. ' route ' .. kind)
  local originHold = Holds.open(route.origin.url .. ' origin ' .. kind)
  if sign ~= 'inconclusive' and task.purpose ~= 'alert' then
    local seen = observation(task.id, sign)
    seen.startedAt, seen.retryAfterMs = request.startedAt or 0, report.retryAfterMs
    seen.durationMs, seen.recentAnswers = report.durationMs, report.recentAnswers
    seen.isProbe, seen.isRetry = request.probes ~= nil, Status.isRetry(kind, task)
    observeRate(Holds.open(Holds.rateRecord(route, task)), seen)
    if sign ~= 'limited' then
      observeFailureOrAnswer(routeHold, seen)
      seen.source = route.url
      observeFailureOrAnswer(originHold, seen)
    end
    local streak = routeHold.health and routeHold.health.streak
    if streak and streak.clear == streak.attempts and streak.attempts > 1 and Status.attemptsLeft(task) == 0 then
      Reply.tellShards({ event = 'failing', record = routeHold.record, source = task.id, attempts = streak.attempts })
    end
  end
  return (routeHold.health and routeHold.health.outage or originHold.health and originHold.health.outage) ~= nil
end

--- What each kind of news from another shard does here.
---@type table<string, fun(hold: Hold, news: News, seen: Observation)>
local onNews = {}

function onNews.down(hold, news)
  if hold.health and Overload.isAnswering(hold.health, Batch.now) then
    return
  end
  local health = Holds.edit(hold)
  if not health.outage then
    recallWebhooks(hold, health.streak)
    Health.goDown(health, Batch.now, news.isClear or false)
  end
  health.seenAt, health.outage.probedAt = Batch.now, Batch.now
end

function onNews.up(hold, _, seen)
  if hold.health and hold.health.outage then
    seen.inFlight = hold.traffic.state.inFlight or 0
    Health.recover(Holds.edit(hold), seen)
  end
end

function onNews.failing(hold, news, seen)
  local health = Holds.edit(hold)
  health.seenAt, seen.sign = Batch.now, 'unavailable'
  for _ = 1, (health.outage or health.streak) and 0 or news.attempts do
    Outage.countFailure(health, 'route', seen)
  end
end

function onNews.limited(hold, news, seen)
  seen.retryAfterMs, seen.recentAnswers = news.retryAfterMs, news.recentAnswers
  Pace.countRefusal(Holds.edit(hold), seen)
end

function onNews.cut(hold, news)
  if hold.health and Overload.follow(Holds.edit(hold), Batch.now, true) then
    Reply.tellShards({ event = 'stepBack', record = news.record })
  end
end

function onNews.stepBack(hold)
  if hold.health then
    Overload.follow(Holds.edit(hold), Batch.now, false)
  end
end

function onNews.drained(hold)
  if hold.health then
    Health.reopen(Holds.edit(hold))
  end
end

--- Takes in what another shard has found. Each would find it out too, but at the cost of more attempts.
---@param news News
function Observations.hear(news)
  onNews[news.event](Holds.open(news.record), news, observation(news.source or '', nil))
end

return Observations
