local notify = require "meniscus.notify"
local text = require "meniscus.text"

---Keeps one label for each item. An item that was given different ones is named, and gets none.
---@param assignments mn.Assignment[]
---@return mn.Assignment[] agreed in the order given
---@return string[][] conflicts the names of each such item
local function agree(assignments)
  local by_item, firsts = {}, {}
  for _, assignment in ipairs(assignments) do
    local group = by_item[assignment.item] or {}
    if not group[1] then
      by_item[assignment.item], firsts[#firsts + 1] = group, assignment
    elseif text.key(assignment.label) ~= text.key(group[1].label) then
      group.disputed = true
    end
    group[#group + 1] = assignment
  end

  local agreed, conflicts = {}, {}
  for _, first in ipairs(firsts) do
    local group = by_item[first.item]
    if group.disputed then
      local names, claims = {}, {}
      for index, assignment in ipairs(group) do
        names[index], claims[index] = assignment.file, ("%s (%s)"):format(assignment.file, text.tidy(assignment.label))
      end
      conflicts[#conflicts + 1] = names
      notify("one image has different labels, so none was taken: %s", table.concat(claims, ", "))
    else
      agreed[#agreed + 1] = first
    end
  end
  return agreed, conflicts
end

return agree
