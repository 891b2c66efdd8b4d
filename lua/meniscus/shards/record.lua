---What a shard says of itself, in `record.json` in its folder.
local files = require "meniscus.host.files"
local json = require "meniscus.host.json"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local process = require "meniscus.host.process"
local text = require "meniscus.text"
local unicode = require "meniscus.host.unicode"

---@class mn.ShardRecord
---@field folder string
---@field index integer
---@field count integer
---@field words string[] the command line, without the options that make it a shard
---@field options string those that decide the result, in a form that does not depend on their order
---@field directory string where it ran
---@field facts table<string, any>
---@field sizes? table<string, integer> of its files, once it has finished
---@field replies? string[]

local records = {}

records.NAME = "record.json"

local LARGEST_DIGESTED = 1 << 26
local NOT_DECISIVE = { shard = true, shard_folder = true, jobs = true }

---@param words string[]
---@param convert fun(word: string): string
---@return string[]
local function converted(words, convert)
  local result = {}
  for index, word in ipairs(words) do
    result[index] = convert(word)
  end
  return result
end

---@param folder string
---@param words string[]
---@param arguments table
---@return mn.ShardRecord
function records.new(folder, words, arguments)
  local plain, options, skipped = {}, {}, 0
  for place, word in ipairs(words) do
    local name, equals = word:match("^([^=]*)(=?)")
    skipped = (name == "--shard" or name == "--shard-folder") and place + 1 - #equals or skipped
    plain[#plain + 1] = place > skipped and word or nil
  end
  for name, value in pairs(arguments) do
    options[name] = not NOT_DECISIVE[name] and value or nil
  end
  return {
    folder = folder,
    index = arguments.shard.index,
    count = arguments.shard.count,
    words = plain,
    options = json.encode { words[1], arguments.shard.count, options },
    directory = unicode.spell(lfs.currentdir()),
    facts = {},
  }
end

---The facts that every job has: this program's version, and the scripts and other small files that its options name.
---@param arguments table
---@return table<string, string>
function records.inputs(arguments)
  local facts = { ["the version of Meniscus"] = process.version() }
  local function add(path)
    local small = lfs.attributes(path, "mode") == "file" and lfs.attributes(path, "size") <= LARGEST_DIGESTED
    local file <close> = small and io.open(path, "rb") or nil
    facts[unicode.spell(path)] = file and files.digest(file:read("a"))
  end
  for name, value in pairs(arguments) do
    for _, word in ipairs(name == "out" and {} or type(value) == "table" and value or { value }) do
      if type(word) == "string" then
        add(word)
        local _ = word:find("[+=]") and word:gsub("[^+=]+", add)
      end
    end
  end
  return facts
end

---@param record mn.ShardRecord
function records.save(record)
  local saved = lists.merge({}, record)
  saved.words, saved.folder = converted(record.words, unicode.spell), nil
  local digest = files.digest(json.encode(saved))
  files.save(record.folder .. "/" .. records.NAME, json.encode { record = saved, digest = digest })
end

---@param folder string
---@return mn.ShardRecord? record nothing if it is absent or damaged
function records.load(folder)
  local file <close> = io.open(folder .. "/" .. records.NAME, "rb")
  local sound, record = pcall(function()
    local saved = json.decode(assert(file):read("a"))
    return files.digest(json.encode(saved.record)) == saved.digest and saved.record
  end)
  if sound and record then
    record.words, record.folder = converted(record.words, text.unspell), folder
    return record
  end
end

return records
