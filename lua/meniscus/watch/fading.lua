---A table that forgets, so that a watch can go on for months. Only `age` makes it forget, however much is put in.
---@class mn.Fading
---@field private newer table
---@field private older table
---@field private ticks integer
local Fading = {}
Fading.__index = Fading

local GENERATION = 20000

---@return mn.Fading
function Fading.new()
  return setmetatable({ newer = {}, older = {}, ticks = 0 }, Fading)
end

---@param key any
---@return any
function Fading:get(key)
  return self.newer[key] or self.older[key]
end

---@param key any
---@param value any
function Fading:set(key, value)
  self.newer[key], self.older[key] = value, nil
end

---A value outlasts 20,000 of these calls, and no more than twice as many.
function Fading:age()
  self.ticks = self.ticks + 1
  if self.ticks % GENERATION == 0 then
    self.newer, self.older = {}, self.newer
  end
end

return Fading
