local archive = require "meniscus.archive"
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local job = require "meniscus.shards.job"
local json = require "meniscus.host.json"
local labelled_set = require "meniscus.simulate.labelled_set"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local new_report = require "meniscus.report"
local replicate = require "meniscus.replicate"
local set_digest = require "meniscus.simulate.set_digest"
local tables = require "meniscus.tables"

---What a study's script is given: the user's choices, and a folder that keeps finished work.
---@class mn.StudyRun
---@field folder string
---@field data? string
---@field methods? string[] if only some were asked for
---@field replications integer
---@field quick boolean
---@field settings table<string, string>
---@field group? string
---@field seed integer
---@field jobs integer
---@field package facts table<string, any>
local Run = {}
Run.__index = Run

local OUTPUTS = { "results.csv", "sweeps.csv", "report.html" }

---@param fields table
---@return mn.StudyRun
function Run.new(fields)
  fields.facts = {}
  for _, name in ipairs(lfs.attributes(fields.folder .. "/kept/facts.json") and {} or OUTPUTS) do
    if lfs.attributes(fields.folder .. "/" .. name) then
      fail("%s/%s exists, and is not a study's work in progress; choose another --out", fields.folder, name)
    end
  end
  return setmetatable(fields, Run)
end

---@param self mn.StudyRun
---@param name string
---@return string
local function kept_path(self, name)
  return ("%s/kept/%s"):format(self.folder, name)
end

---@param path string
---@return table?
local function read_json(path)
  local file <close> = io.open(path, "rb")
  if not file then
    return nil
  end
  local read, value = pcall(json.decode, file:read("a"))
  return read and type(value) == "table" and value or fail("%s is damaged; delete it to do that work again", path)
end

---Notes facts that the results depend on. Work that was kept under other facts is refused, and never mixed in.
---@param facts table<string, string|number|boolean>
function Run:depend_on(facts)
  lists.merge(self.facts, facts)
end

---Opens class folders or a table with a `label` column, and depends on its content, as on that of any earlier set.
---@param path string
---@param encoder? string
---@return mn.LabelledSet
function Run:labelled_set(path, encoder)
  local set = labelled_set(path, { encoder = encoder, group = self.group })
  self:depend_on { data = files.digest(set_digest(set) .. (self.facts.data or "")) }
  return set
end

---Compares the facts with the folder's just before work is kept, so that a run that fails early claims no folder.
---A merge then takes in what the shards kept.
---@param self mn.StudyRun
local function claim_folder(self)
  job.depend_on(self.facts)
  local path, changed = kept_path(self, "facts.json"), {}
  local earlier = read_json(path) or {}
  for name, value in pairs(self.facts) do
    changed[#changed + 1] = earlier[name] ~= nil and earlier[name] ~= value and name or nil
    earlier[name] = value
  end
  table.sort(changed)
  if changed[1] then
    local differences = table.concat(changed, ", ")
    fail("%s holds a study that differs in: %s. Choose another --out, or delete it.", self.folder, differences)
  end
  folders.make(self.folder .. "/kept")
  files.save(path, json.encode(earlier))
  for _, shard in ipairs(job.role and job.role.records or {}) do
    for file in pairs(shard.sizes) do
      local name = file:match("^study/kept/([^/]+)$")
      if name and not lfs.attributes(kept_path(self, name)) then
        files.copy(shard.folder .. "/" .. file, kept_path(self, name))
      end
    end
  end
end

---Makes sets of tensors side by side, or reads those that were made before.
---@param names string[] fit for file names
---@param make fun(name: string): table<string, mn.Tensor>
---@param title? string for the progress line; the names by default
---@return table<string, table<string, mn.Tensor>> sets by name
function Run:keep(names, make, title)
  claim_folder(self)
  local function path_of(name)
    return kept_path(self, name .. ".safetensors")
  end
  replicate(#names, function(_, index)
    if not lfs.attributes(path_of(names[index])) then
      archive.save(path_of(names[index]), make(names[index]))
    end
    return true
  end, { jobs = self.jobs, title = title or table.concat(names, ", ") })
  local sets = {}
  for _, name in ipairs(names) do
    sets[name] = archive.load(path_of(name))
  end
  return sets
end

---Runs each named trial in every replication, but for those that were kept. A trial's result must not depend on which
---others are run.
---@param trials string[]
---@param prepare fun(random: mn.Random, replication: integer): fun(trial: string): table returns plain data
---@return table<string, table[]> results for each trial, one for each replication, which it names as `replication`
function Run:replicate(trials, prepare)
  claim_folder(self)
  local replications = job.replicate(self.replications, function(random, index)
    local path, try = kept_path(self, ("replication-%d.json"):format(index)), nil
    local kept = read_json(path) or {}
    for _, trial in ipairs(trials) do
      if not kept[trial] then
        try = try or prepare(random, index)
        kept[trial] = try(trial)
        kept[trial].replication = index
      end
    end
    if try then
      files.save(path, json.encode(kept))
    end
    return kept
  end, { seed = self.seed, jobs = self.jobs })

  local results = {}
  for _, trial in ipairs(trials) do
    results[trial] = {}
    for index, kept in ipairs(replications) do
      results[trial][index] = kept[trial]
    end
  end
  return results
end

---Writes a CSV with a row for each trial and replication, in columns `method`, `replication` and then `fields`.
---@param name string of the file
---@param results table<string, table[]>
---@param trials string[]
---@param fields string[] a result that lacks one leaves its cell empty
function Run:save_table(name, results, trials, fields)
  local lines = { tables.line { "method", "replication", table.unpack(fields) } }
  for _, trial in ipairs(trials) do
    for _, result in ipairs(results[trial]) do
      local cells = { trial, result.replication }
      for index, field in ipairs(fields) do
        cells[index + 2] = result[field] and ("%.7g"):format(result[field]) or ""
      end
      lines[#lines + 1] = tables.line(cells)
    end
  end
  files.save(self.folder .. "/" .. name, table.concat(lines))
end

---Starts the study's report, which `Report:save` writes as `report.html`.
---@param title string
---@return mn.Report
function Run:report(title)
  return new_report(self.folder .. "/report.html", title)
end

return Run
