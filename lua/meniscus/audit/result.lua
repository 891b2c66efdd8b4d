---What an audit found, and what its figures must be read with.
local measure = require "meniscus.audit.measure"
local text = require "meniscus.text"

---An audit's figures. It is plain data, and prints as a summary.
---@class mn.AuditResult: mn.AuditFigures
---@field id integer
---@field model string the hash of the model that it judges
---@field stale? boolean whether the project's model is another by now; nothing if that is not known
---@field source? string what it was drawn from, unless that is the pool
---@field time string
---@field population integer how many images its figures are about
---@field asked integer
---@field answered integer
---@field caveats string[]
local Result = {}
Result.__index = Result

---@param audit mn.Audit
---@param model? string
---@return mn.AuditResult
local function new_result(audit, model)
  local images = audit:images()
  local self = setmetatable(measure(images), Result) --[[@as mn.AuditResult]]
  self.id, self.model, self.source, self.time = audit.id, audit.model, audit.source, audit.time
  self.stale = model and model ~= audit.model
  self.asked, self.answered, self.caveats = #images, #images - #audit:pending(), {}
  return self
end

---@return string
function Result:__tostring()
  return ("Audit %d: %d of %s answered"):format(self.id, self.answered, text.count(self.asked, "image"))
end

return new_result
