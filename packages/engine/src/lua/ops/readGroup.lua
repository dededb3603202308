local Groups = require('lib.groups')

---@param args ReadGroupArgs
---@return ReadGroupResult
return function(args)
  return { part = Groups.find(args.name) }
end
