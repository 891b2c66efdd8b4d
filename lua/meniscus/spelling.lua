---Guesses what a mistyped name was meant to be.
---@class mn.spelling
local spelling = {}

-- A comparison costs the square of the length, and nobody types a longer name.
local LONGEST_WORD = 256

---Edits between two strings, where swapping neighbours is one edit. Gives up past `limit`.
---@param a string
---@param b string
---@param limit integer
---@return integer
local function edits(a, b, limit)
  if math.abs(#a - #b) > limit then
    return limit + 1
  end
  local before, above = {}, {}
  for j = 0, #b do
    above[j] = j
  end
  for i = 1, #a do
    local row, least = { [0] = i }, i
    for j = 1, #b do
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], before[j - 2] + 1)
      end
      least = math.min(least, row[j])
    end
    if least > limit then
      return limit + 1
    end
    before, above = above, row
  end
  return above[#b]
end

---The name that is nearest to a word, if any is near.
---@param word string
---@param names string[]
---@return string?
function spelling.nearest(word, names)
  local nearest, limit = nil, math.min(1 + #word // 4, 4)
  for _, name in ipairs(#word <= LONGEST_WORD and names or {}) do
    local distance = edits(word:lower(), name:lower(), limit)
    if distance <= limit then
      nearest, limit = name, distance - 1
    end
  end
  return nearest
end

---Words to follow a wrong name in a message: the nearest right one, or else a short list of all.
---@param word string
---@param names string[]
---@return string
function spelling.hint(word, names)
  local nearest = spelling.nearest(word, names)
  if nearest then
    return (' (did you mean "%s"?)'):format(nearest)
  end
  return #names > 0 and #names <= 16 and (" (there are: %s)"):format(table.concat(names, ", ")) or ""
end

return spelling
