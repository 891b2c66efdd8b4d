---What a map says of itself.
local Space = require "meniscus.map.space"
local statistics = require "meniscus.statistics"
local text = require "meniscus.text"

local report = {}

---A map's data and its scores, which are cross-validated by setting: rows with equal settings are held out together.
---@class mn.MapSummary
---@field rows integer
---@field combinations integer how many different settings were tested
---@field folds integer
---@field accuracy number
---@field mean_recall number over the classes
---@field baseline { class: string, accuracy: number, mean_recall: number } always guessing the commonest class
---@field classes { name: string, rows: integer, recall: number, baseline_recall: number }[]
---@field settings { name: string, unit: string?, low: number?, high: number?, values: string[]?, influence: number }[]
---@field notes string[]
---@field advice? mn.Advice in the output of `meniscus map --json`

---@param share number
---@return string
function report.percent(share)
  return ("%.1f%%"):format(100 * share)
end

---@param setting mn.Setting
---@param tie mn.Tie
---@return string such as "echo = -dwell"
function report.tie(setting, tie)
  local factor = ("%.6g*"):format(tie.factor):gsub("^(%-?)1%*", "%1")
  local offset = math.abs(tie.offset) > 1e-6 * (setting.high - setting.low) and ("%+.6g"):format(tie.offset) or ""
  return ("%s = %s%s%s"):format(setting.name, factor, tie.leader.name, offset)
end

---@param map mn.Map
---@return mn.MapSummary
function report.summary(map)
  local scores = statistics.scores(map.labels, map.ensemble.held_out:argmax(2), #map.classes)
  local counts = scores.confusion:sum(2)
  local recalls, commonest, classes, settings = scores.confusion:diagonal() / counts, counts:argmax(), {}, {}
  for label, name in ipairs(map.classes) do
    local rows, guessed = math.floor(counts[label]), label == commonest and 1 or 0
    classes[label] = { name = name, rows = rows, recall = recalls[label], baseline_recall = guessed }
  end
  for index, setting in ipairs(map.settings) do
    settings[index] = {
      name = setting.name,
      unit = setting.unit,
      low = setting.low,
      high = setting.high,
      values = not setting.low and setting.levels or nil,
      influence = setting.influence,
    }
  end
  return {
    rows = #map.labels,
    combinations = #map.groups.points,
    folds = math.floor(map.ensemble.folds:totensor():max()),
    accuracy = scores.accuracy,
    mean_recall = recalls:mean(),
    baseline = { class = map.classes[commonest], accuracy = counts:max() / #map.labels, mean_recall = 1 / #classes },
    classes = classes,
    settings = settings,
    notes = map.notes,
  }
end

---Whether the map does clearly better than always guessing the commonest class.
---@param summary mn.MapSummary
---@return boolean
function report.beats_guessing(summary)
  local baseline = summary.baseline
  local luck = math.sqrt(baseline.accuracy * (1 - baseline.accuracy) / summary.combinations)
  return summary.accuracy > baseline.accuracy + luck or summary.mean_recall > baseline.mean_recall + 0.05 + luck
end

---@param map mn.Map
---@return string
function report.text(map)
  local summary, percent = report.summary(map), report.percent
  local baseline, settings = summary.baseline, { { "setting", "tested", "values", "influence" } }
  for index, setting in ipairs(map.settings) do
    local tested = setting.low and Space.show(setting.low) .. " to " .. Space.show(setting.high)
      or table.concat(setting.levels, ", ")
    settings[index + 1] = { setting.label, tested, tostring(#setting.levels), percent(setting.influence) }
  end
  local scores = { { map.outcome or "class", "rows", "recall", ('always "%s"'):format(baseline.class) } }
  for label, class in ipairs(summary.classes) do
    scores[label + 1] = { class.name, tostring(class.rows), percent(class.recall), percent(class.baseline_recall) }
  end
  scores[#scores + 1] = { "mean recall", "", percent(summary.mean_recall), percent(baseline.mean_recall) }
  scores[#scores + 1] = { "accuracy", "", percent(summary.accuracy), percent(baseline.accuracy) }

  local parts = {
    ("%d rows, at %d different combinations of settings"):format(summary.rows, summary.combinations),
    text.columns(settings, "llr"),
    ("Tested on settings that it had not seen (%d folds), the map gets this much right:"):format(summary.folds),
    text.columns(scores, "lr"),
  }
  local notes = {}
  for index, note in ipairs(map.notes) do
    notes[index] = { "Note: " .. note .. "." }
  end
  if not report.beats_guessing(summary) then
    notes[#notes + 1] = { "Warning: that is hardly better than guessing. These settings do not explain the classes." }
  end
  parts[#parts + 1] = notes[1] and text.columns(notes, "l")
  return table.concat(parts, "\n\n")
end

return report
