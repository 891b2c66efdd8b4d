---One outcome for each run of frames.
local fail = require "meniscus.fail"
local pool_runs = require "meniscus.pool.runs"
local spelling = require "meniscus.spelling"
local tables = require "meniscus.tables"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

local runs = {}

---What happened in one run.
---@class mn.RunOutcome
---@field run string a video or stack, a group, or else a folder
---@field label string the likeliest class over the frames that show an event; the "no event" class if none does
---@field confidence number that of `file`
---@field frames integer
---@field events integer the frames that show an event
---@field file string the frame that shows the label best; without an event, the one that comes nearest to one

---@param classes string[]
---@param no_event? string
---@return integer? class
function runs.find_quiet(classes, no_event)
  for class, name in ipairs(classes) do
    if text.key(name) == text.key(no_event or "no event") then
      return class
    end
  end
  return no_event and fail('there is no class "%s"%s', no_event, spelling.hint(no_event, classes))
end

---@param predictions mn.Predictions
---@param no_event? string
---@return mn.RunOutcome[]
function runs.outcomes(predictions, no_event)
  local outcomes = {}
  local quiet = runs.find_quiet(predictions.classes, no_event)
  local eventful = tensor.range(#predictions.classes):ne(quiet or 0)
  for index, run in ipairs(pool_runs.all(predictions.pool)) do
    local probabilities = predictions.probabilities:take(run.items)
    local events = eventful:take(probabilities:argmax(2))
    local class = events:any() and (events:matmul(probabilities) * eventful):argmax() or quiet --[[@as integer]]
    local evidence = probabilities:take({ class }, 2):reshape(-1)
    local frame = events:any() and evidence:argmax() or evidence:argmin()
    outcomes[index] = {
      run = run.name,
      label = predictions.classes[class],
      confidence = evidence[frame],
      frames = #run.items,
      events = #events:nonzero(),
      file = run.files[frame],
    }
  end
  return outcomes
end

---Writes outcomes as CSV.
---@param file file*
---@param outcomes mn.RunOutcome[]
---@param options mn.WriteOptions
function runs.write(file, outcomes, options)
  local prefix = options.prefix or ""
  file:write(options.header == false and "" or tables.line { "run", "label", "confidence", "frames", "events", "file" })
  for _, run in ipairs(outcomes) do
    local confidence = ("%.4g"):format(run.confidence)
    file:write(tables.line { prefix .. run.run, run.label, confidence, run.frames, run.events, prefix .. run.file })
  end
end

return runs
