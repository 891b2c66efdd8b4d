local Table = require "meniscus.map.table"
local cells = require "meniscus.map.cells"
local fail = require "meniscus.fail"
local fit = require "meniscus.map.fit"
local option = require "meniscus.options"

---Process maps: which settings give which class, and the smallest change that gives the class you want.
---@class mn.map
local map = {}

---@param values any
---@param what string
---@return any[]
local function listed(values, what)
  local list = type(values) == "userdata" and values.totable and values:totable() or values
  return type(list) == "table" and list or fail("%s must be a list, not a %s", what, type(values))
end

---Maps settings and classes that are in memory.
---```lua
---local random, volts, time, classes = mn.random(1), {}, {}, {}
---for run = 1, 60 do
---  volts[run], time[run] = 49 + 20 * random:uniform(), 29 + 6 * random:uniform()
---  classes[run] = mn.droplets.outcome { back_pressure = -4.5, dwell_voltage = volts[run], dwell_time = time[run] }
---end
---local map = mn.map.fit({ ["voltage (V)"] = volts, ["time (µs)"] = time }, classes)
---local advice = map:advise({ voltage = 50, time = 30 }, "exit")
---print(map, advice)
---map:plot({ advice = advice }):save("phases.png")
---```
---@param settings table<string, (number|string)[]|mn.Tensor> each setting's value in each run, by name or "name (unit)"
---@param classes (string|integer)[]|mn.Indices each run's class
---@return mn.Map
function map.fit(settings, classes)
  local columns, outcomes, notes = {}, listed(classes, "the classes"), {}
  for name, values in pairs(listed(settings, "the settings")) do
    if type(name) ~= "string" then
      fail("give the settings by name, as { speed = { 1, 2, 3 } }")
    end
    columns[#columns + 1] = { heading = name, cells = listed(values, tostring(name)) }
    if #values ~= #outcomes then
      fail("%s has %d values, but there are %d classes", name, #values, #outcomes)
    end
  end
  table.sort(columns, function(a, b)
    return a.heading < b.heading
  end)
  local function place(row)
    return "run " .. row
  end
  local read, kept = cells.read(columns, outcomes, { place = place }, notes)
  return fit(read, kept, notes)
end

---@class mn.MapTableOptions
---@field class string the column of the outcome
---@field settings string[] the columns that were set; any that were measured afterwards would give the class away

---Maps a CSV that has a row for each run.
---@param path string
---@param options mn.MapTableOptions
---@return mn.Map
function map.read(path, options)
  options = option.check(options, { "class", "settings" })
  local settings, notes = listed(options.settings or {}, "settings"), {}
  local sheet = Table.read(path, table.move(settings, 1, #settings, #{ options.class } + 1, { options.class }))
  if not options.class or not settings[1] then
    fail(
      "name the outcome's column with --class, and with --settings those that you set: one that was measured "
        .. "afterwards would give the class away. The columns of %s are: %s",
      path,
      table.concat(sheet.headings, ", ")
    )
  end
  local column = sheet:find(options.class)
  local read, kept = cells.read(sheet:columns(settings, column), sheet:column(column).cells, sheet, notes)
  return fit(read, kept, notes, sheet.headings[column])
end

---@class mn.JoinOptions
---@field table? string a CSV with a column `file` and a column for each setting
---@field settings? string[] the table's columns to use; by default all that look like settings
---@field pattern? string instead of a table, where the paths hold the settings, such as "V-{volts}_t-{time}"

---Maps a project's outcomes: each image's label if it has one, and else its prediction.
---```lua
---mn.droplets.write("frames", { count = 30 })
---local project = mn.open("frames", { encoder = "shape" })
---project:teach_from_folders()
---print(mn.map.join(project, { table = "frames/settings.csv" }))
---```
---@param project mn.Project
---@param options mn.JoinOptions
---@return mn.Map
function map.join(project, options)
  options = option.check(options, { "table", "settings", "pattern" })
  if not options.table == not options.pattern or options.pattern and options.settings then
    fail("give either a table of settings or a pattern for the paths")
  end
  local notes = {}
  local joined, outcomes = require "meniscus.map.join".project(project, options, notes)
  local read, kept = cells.read(joined.columns, outcomes, joined, notes)
  return fit(read, kept, notes)
end

return map
