local Groups = require('lib.groups')

---@param args ReviewGroupsArgs
return function(args)
  for _, name in ipairs(args.names) do
    Groups.review(name, args.afterMs)
  end
end
