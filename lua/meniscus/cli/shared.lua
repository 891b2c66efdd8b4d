---Arguments and output that several commands have.
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folders = require "meniscus.folders"
local json = require "meniscus.host.json"
local keep_apart = require "meniscus.disk.keep_apart"
local notify = require "meniscus.notify"

local shared = {}

local MOST_SHARDS = 10000

---An argparse converter for a whole number.
---@param least integer
---@return fun(word: string): integer?, string?
function shared.whole_number(least)
  return function(word)
    local number = math.tointeger(tonumber(word))
    if number and number >= least then
      return number
    end
    return nil, ("'%s' is not a whole number, %d or more"):format(word, least)
  end
end

---An argparse converter for names with commas between them.
---@param word string
---@return string[]? names
---@return string? problem
function shared.names(word)
  local names = {}
  for name in word:gmatch("[^,%s][^,]*") do
    names[#names + 1] = name:match("^(.-)%s*$")
  end
  return names[1] and names or nil, ("'%s' names nothing"):format(word)
end

---@param parser any
---@param note? string
function shared.encoder_options(parser, note)
  note = note or ""
  local help = 'Such as "dinov2-small" (the default), "shape", a model on the hub, or its folder.'
  parser:option("--encoder", help .. note):argname("NAME")
  parser:option("--precision", "The encoder's arithmetic." .. note):choices { "fastest", "float32", "int8" }
end

---@param parser any
---@param note? string
function shared.classifier_option(parser, note)
  parser:option("--classifier", "ridge by default." .. (note or "")):choices { "ridge", "mlp" }
end

---@param parser any
---@param note? string
function shared.group_option(parser, note)
  local help = 'Which images belong together: a pattern in the paths such as "run_{run}/", a CSV, or "none".'
  parser:option("--group", help .. (note or "")):argname("HOW")
end

---@param parser any
---@param note? string
function shared.project_options(parser, note)
  local remembered = not note
  note = note or " Remembered."
  shared.encoder_options(parser, note)
  if remembered then
    shared.classifier_option(parser, note)
  end
  parser:option("--white", "The value that counts as white in 16-bit and float images." .. note):argname("LEVEL")
    :convert(tonumber)
  shared.group_option(parser, note)
  shared.project_option(parser)
end

---@param parser any
function shared.project_option(parser)
  parser:option("--project", "The folder that holds the labels, if they are not to be with the pool."):argname("FOLDER")
end

---@param parser any
function shared.author_option(parser)
  parser:option("--author", "Who gives the answers; your login name by default."):argname("NAME")
end

---@param parser any
function shared.state_option(parser)
  parser:option("--state", "For mcral: a script that gives the columns of its agent's state."):argname("FILE")
end

---@param parser any
---@param help string says what a replication is
---@param default? string
function shared.replication_options(parser, help, default)
  parser:option("--replications", help, default):argname("R"):convert(shared.whole_number(1))
  parser:option("--jobs", "Replications at once; one a core by default."):argname("J"):convert(shared.whole_number(1))
  parser:option("--seed", "Decides the splits.", "1"):argname("S"):convert(shared.whole_number(0))
end

---@param parser any
function shared.object_options(parser)
  parser:option("--polarity", "Whether objects are darker than their background."):choices { "dark", "bright" }
  parser:option("--threshold", "The contrast, from 0 to 1, that an object must reach."):argname("X"):convert(tonumber)
end

---@param parser any
function shared.pool_argument(parser)
  parser:argument("pool", "A folder of images, or a .npy or .csv table of features."):argname("POOL")
end

---The arguments that the library takes as options of the same names.
---@param arguments table
---@param names string with spaces between
---@return table options
function shared.pick(arguments, names)
  local options = {}
  for name in names:gmatch("%S+") do
    options[name] = arguments[name]
  end
  return options
end

---@param arguments table
---@return mn.ProjectOptions
function shared.settings(arguments)
  return shared.pick(arguments, "encoder classifier precision white group no_event project author")
end

---@param arguments table
---@return mn.Project
function shared.open(arguments)
  return require "meniscus.open"(arguments.pool, shared.settings(arguments))
end

---Where `--out` puts a figure, without the extension. It is checked before the work, which may be long.
---@param out string
---@param name string for the figure, if `out` is a folder
---@param pool? string whose images the figure must not join
---@return string
function shared.figure_stem(out, name, pool)
  local stem = out:gsub("%.png$", ""):gsub("%.svg$", ""):gsub("/$", "/" .. name)
  keep_apart(stem .. ".png", pool)
  if not files.is_writable(folders.make(stem:match("^.*/") or ".")) then
    fail("cannot write %s.png; choose another place with --out", stem)
  end
  return stem
end

---@param figure mn.Figure
---@param stem string from `figure_stem`
function shared.save_figure(figure, stem)
  figure:save(stem .. ".png"):save(stem .. ".svg")
  notify("the figure is in %s.png and %s.svg", stem, stem)
end

---@param parser any
function shared.shard_options(parser)
  parser
    :option("--shard", "Do the Ith of N shares of the work, from 1. `meniscus merge` then gives the result.")
    :argname("I/N")
    :convert(function(word)
      local index, count = word:match("^(%d+)/(%d+)$")
      index, count = tonumber(index) or 0, tonumber(count) or 0
      local sound = index >= 1 and index <= count and count <= MOST_SHARDS
      return sound and { index = index, count = count } or nil,
        ("'%s' is not I/N, with I from 1 to N, and N up to %d"):format(word, MOST_SHARDS)
    end)
  parser:option("--shard-folder", "Where the shards put their work; COMMAND-shards by default."):argname("FOLDER")
end

---@param parser any
function shared.json_flag(parser)
  parser:flag("--json", "Print JSON.")
end

---@param arguments table
---@param data table for `--json`
---@param words? string otherwise; by default the data's own text
function shared.report(arguments, data, words)
  print(arguments.json and json.encode(data, true) or words or data)
end

---@param arguments table
---@param model mn.Model
---@param path string its file
---@param before string words to start with
function shared.report_model(arguments, model, path, before)
  local data = { model = path, classes = model.classes, hash = model:hash() }
  shared.report(arguments, data, ("%s%s: %s\nIts hash is %s"):format(before, path, model, data.hash))
end

return shared
