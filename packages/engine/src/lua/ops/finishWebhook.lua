local Batch = require('lib.batch')
local Lifecycle = require('lib.lifecycle')
local Requests = require('lib.requests')
local Status = require('lib.status')

local MOST_FAILURES = 5

---@param webhook WebhookState
---@param error string
local function noteFailure(webhook, error)
  webhook.failures = webhook.failures or {}
  table.insert(webhook.failures, { at = Batch.now, error = error })
  if #webhook.failures > MOST_FAILURES then
    table.remove(webhook.failures, 1)
  end
end

---@param args FinishWebhookArgs
return function(args)
  local task, isDown, wasProbe = Requests.finish('webhook', args)
  if not task then
    return
  end
  local webhook = assert(task.webhook)
  webhook.status = args.status
  -- The usual case. None of the fields below is there yet.
  if args.status == 'delivered' and webhook.attempts == 1 then
    return
  end
  webhook.error, webhook.slim = args.error, webhook.slim or args.slim
  if args.error then
    noteFailure(webhook, args.error)
  end
  webhook.probes = wasProbe and (webhook.probes or 0) + 1 or webhook.probes
  webhook.hasRetryAfter = args.retryAfterMs and true
  -- While the receiver is down it is the hold that keeps the webhook, so that it goes as soon as the receiver is back.
  local isHeld = isDown and args.sign and args.sign ~= 'limited' and Status.holdLapsesAt(task, Batch.now) > Batch.now
  webhook.dueAt = args.pauseMs and Batch.now + (isHeld and (args.retryAfterMs or 0) or args.pauseMs)
  Lifecycle.advance(task)
end
