local Run = require "meniscus.study.run"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local job = require "meniscus.shards.job"
local lists = require "meniscus.lists"
local option = require "meniscus.options"
local process = require "meniscus.host.process"
local scripts = require "meniscus.scripts"
local spelling = require "meniscus.spelling"

---What a study's script returns.
---@class mn.StudyScript
---@field summary string one line
---@field methods string[] the names of what it compares
---@field replications { full: integer, quick: integer }
---@field settings? table<string, string> what `--with` can change, and the defaults
---@field run fun(study: mn.StudyRun) ends by saving a report

---@class mn.StudyOptions
---@field data? string class folders, or a table with a `label` column; the study's own by default
---@field methods? string[] runs only these, and no sweeps
---@field replications? integer
---@field quick? boolean a small form of the study, to see that it works
---@field with? table<string, string> changes to the study's own settings
---@field group? string a pattern in the paths or a CSV; no group is split between training and test
---@field seed? integer 1 by default
---@field jobs? integer how many replications run at once; one a core by default
---@field out? string the folder for the results; the study's name by default, with "-quick" for a quick one

local KEYS = { "data", "methods", "replications", "quick", "with", "group", "seed", "jobs", "out" }

---@param script mn.StudyScript
---@param wanted? string[]
---@return string[]? methods in the script's order, each once
local function choose_methods(script, wanted)
  if not wanted then
    return nil
  end
  local places, chosen = {}, {}
  for _, method in ipairs(script.methods) do
    places[method] = false
  end
  for _, method in ipairs(type(wanted) == "table" and wanted or { wanted }) do
    places[method] = places[method] ~= nil
      or fail('there is no method "%s"%s', method, spelling.hint(tostring(method), script.methods))
  end
  for _, method in ipairs(script.methods) do
    chosen[#chosen + 1] = places[method] and method or nil
  end
  return chosen[1] and chosen or fail("methods must name at least one of: %s", table.concat(script.methods, ", "))
end

---@param defaults table<string, string>
---@param changes? table<string, string>
---@return table<string, string>
local function settle(defaults, changes)
  local names, settings = lists.keys(defaults), {}
  changes = option.check(changes, names)
  for _, name in ipairs(names) do
    settings[name] = tostring(changes[name] or defaults[name])
  end
  return settings
end

---Runs a whole experiment, and writes `results.csv` and `report.html`. If it was stopped, it goes on from there.
---@param name string a built-in study's, or a script's path
---@param options? mn.StudyOptions
---@return string folder that holds the results
local function study(name, options)
  options = option.check(options, KEYS)
  local script, title = scripts.load("studies", "study", tostring(name))
  if type(script) ~= "table" or not (script.run and script.methods and script.replications) then
    fail("%s must return a table with methods, replications and run; see: meniscus help mn.StudyScript", name)
  end
  local usual = script.replications[options.quick and "quick" or "full"]
  local shard = job.role and job.role.folder
  local run = Run.new {
    folder = shard and shard .. "/study" or options.out or title .. (options.quick and "-quick" or ""),
    data = options.data,
    methods = choose_methods(script, options.methods),
    replications = option.count("replications", options.replications or usual),
    quick = options.quick or false,
    settings = settle(script.settings or {}, options.with),
    group = options.group,
    seed = option.count("seed", options.seed or 1, 0),
    jobs = option.count("jobs", options.jobs or process.threads()),
  }
  run:depend_on(run.settings)
  run:depend_on {
    quick = run.quick,
    seed = run.seed,
    script = files.digest((scripts.read("studies", "study", tostring(name)))),
    version = process.version(),
  }
  script.run(run)
  return run.folder
end

return study
