local Batch = require('lib.batch')
local Groups = require('lib.groups')

---@param args NextReviewsArgs
---@return NextReviewsResult
return function(args)
  for _, review in ipairs(args.done) do
    if Groups.reviews:score(review.name) == review.dueAt then
      Groups.reviews:remove(review.name)
    end
  end
  local reviews, names, times = {}, Groups.reviews:first(args.most, nil, Batch.now)
  for index, name in ipairs(names) do
    reviews[index] = { name = name, dueAt = times[name] }
  end
  return { reviews = reviews }
end
