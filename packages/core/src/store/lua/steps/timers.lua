-- What delayed jobs do. They wake on a worker's clock, so each answers how early it is by Redis's, if it is.

function Steps.wakeTask(timer)
  local task = Tasks.peek(timer.id)
  if not task or task.alarm ~= timer.job then
    return
  end
  if task.alarmAt > now then
    return { earlyMs = task.alarmAt - now }
  end
  Tasks.edit(task.id)
  Alarms.forget(task)
  Life.advance(task)
  Webhooks.advance(task)
end

function Steps.wakeQueue(timer)
  if timer.at > now then
    return { earlyMs = timer.at - now }
  end
  Queues.unpark(timer.queue)
end
