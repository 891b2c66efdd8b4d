---@param words string[]
---@return integer status
return function(words)
  _G.arg = table.move(words, 2, #words, 0, {})
  assert(loadfile(words[2]))(table.unpack(words, 3))
  return 0
end
