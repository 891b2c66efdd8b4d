---Says whether more labels are likely to help, and which classes are weak.
local text = require "meniscus.text"

---Whether to go on labelling. It is plain data, and holds no claim of accuracy, which only an audit can make.
---@class mn.Outlook
---@field enough boolean more labels are unlikely to help much
---@field words string the advice, in a sentence or two
---@field weak { class: string, why: string }[] the weakest first; `why` is a phrase such as "has only 2 labels"

local FEW_IN_CLASS, FEW_IN_ALL = 3, 30

---@param _ mn.Learner
---@param answers mn.Answers
---@return mn.Outlook
local function outlook(_, answers)
  local weak = {}
  for class, count in ipairs(require "meniscus.indices"(answers.labels):counts(#answers.classes):totable()) do
    local why = "has only " .. text.count(math.tointeger(count), "label")
    weak[#weak + 1] = count < FEW_IN_CLASS and { class = answers.classes[class], why = why } or nil
  end
  local enough = #answers.classes > 1 and #answers.labels >= FEW_IN_ALL and not weak[1]
  return { enough = enough, weak = weak, words = enough and "More labels may add little." or "More labels will help." }
end

return outlook
