---The whole job on simulated inkjet frames, with the simulator answering in place of a person.
local Store = require "meniscus.project.store"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local lfs = require "lfs"
local location = require "meniscus.project.location"
local mn = require "meniscus"
local notify = require "meniscus.notify"

local BATCH, BUDGET, EXAMPLES = 5, 50, 6
local MARK, AUTHOR = "/.meniscus-demo", "simulator"

---@class mn.DemoResult
---@field folder string
---@field frames integer
---@field encoder string
---@field rounds { labels: integer, classes: integer, accuracy: number, macro_f1: number }[]

---Only an empty folder is written to, or one that holds just what an earlier demo made.
---@param folder string
local function claim(folder)
  mn.folders.make(folder)
  if not lfs.attributes(folder .. MARK) then
    for name in lfs.dir(folder) do
      if name ~= "." and name ~= ".." then
        fail("%s holds other files; choose a new folder with --out", folder)
      end
    end
    files.save(folder .. MARK, "")
  end
  local project = location.existing(folder .. "/frames")
  for _, answer in ipairs(project and Store.open(project):answers() or {}) do
    if answer.author ~= AUTHOR then
      fail("%s has labels of yours; choose a new folder with --out", folder)
    end
  end
  if project then
    os.remove(project .. location.DATABASE)
  end
end

---@param wanted? string
---@return string
local function available_encoder(wanted)
  local opened, encoder = pcall(mn.encoder.open, wanted)
  if opened then
    return encoder:name()
  elseif wanted then
    error(encoder, 0)
  end
  notify("%s\nThe demo goes on with --encoder shape.", encoder)
  return "shape"
end

---Scores a project on the frames that it has not been told about.
---@param predictions mn.Predictions
---@param untold table<string, string> their classes by name
---@return mn.Scores
local function score(predictions, untold)
  local numbers, count, truth, predicted = {}, 0, {}, {}
  local function number(class)
    if not numbers[class] then
      count = count + 1
      numbers[class] = count
    end
    return numbers[class]
  end
  for _, name in ipairs(predictions.pool:names()) do
    if untold[name] then
      truth[#truth + 1], predicted[#predicted + 1] = number(untold[name]), number((predictions:of(name)))
    end
  end
  return mn.statistics.scores(truth, predicted, count)
end

---@param predictions mn.Predictions
---@return mn.Figure
local function examples_of(predictions)
  local items, captions = {}, {}
  for class, name in ipairs(predictions.classes) do
    local members = predictions.labels:totensor():eq(class):nonzero()
    for _, item in ipairs(members:slice(1, math.min(#members, EXAMPLES))) do
      items[#items + 1], captions[#items + 1] = item, ("%s, %.2f"):format(name, predictions.confidence[item])
    end
  end
  local title = "Predicted class and confidence"
  return predictions.pool:sheet(items, { captions = captions, columns = EXAMPLES, title = title })
end

---@param folder string
---@param given { encoder: string?, precision: string? }
---@param on_round fun(result: mn.DemoResult) is called after each round
---@return mn.DemoResult
local function demo(folder, given, on_round)
  claim(folder)
  local encoder, frames, untold = available_encoder(given.encoder), folder .. "/frames", {}
  for _, frame in ipairs(mn.droplets.write(frames)) do
    untold[frame.file] = frame.class
  end
  local project = mn.open(frames, { encoder = encoder, precision = given.precision, author = AUTHOR })
  local result = { folder = folder, frames = #project.pool, encoder = encoder, rounds = {} }

  local predictions
  for labels = BATCH, BUDGET, BATCH do
    local answers = {}
    for _, name in ipairs(project:next(BATCH)) do
      answers[name], untold[name] = untold[name], nil
    end
    project:teach(answers)
    predictions = project:predict()
    local scores = score(predictions, untold)
    result.rounds[#result.rounds + 1] =
      { labels = labels, classes = #predictions.classes, accuracy = scores.accuracy, macro_f1 = scores.macro_f1 }
    on_round(result)
  end

  predictions:save(folder .. "/predictions.csv")
  examples_of(predictions):save(folder .. "/examples.png")
  project:export(folder .. "/model.safetensors")
  return result
end

return demo
