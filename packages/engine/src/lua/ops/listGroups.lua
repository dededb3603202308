local Groups = require('lib.groups')

---@param args ListGroupsArgs
---@return ListGroupsResult
return function(args)
  local parts = {}
  for _, name in ipairs(redis.call('ZRANGEBYLEX', Groups.names.key, '(' .. args.after, '+', 'LIMIT', 0, args.count)) do
    parts[#parts + 1] = Groups.find(name)
  end
  return { parts = parts }
end
