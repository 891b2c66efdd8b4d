-- Safetensors files, and all that is loaded from them. A changed byte seldom gets past the sizes and hashes, so most
-- readers here take an outline, from which a sound file is made: a line NAME: TEXT or NAME[SHAPE] FILL for each entry.
local Scorer = require "meniscus.agent.scorer"
local files = require "meniscus.host.files"
local fixtures = require "fixtures"
local mn = require "meniscus"
local native_model = require "meniscus.native.model"
local support = require "support"
local tiny_model = require "tiny_model"
local tiny_towers = require "tiny_towers"

local MOST_VALUES = 200000
local FILLS = { nan = 0 / 0, inf = math.huge }

local path, picture = support.folder() .. "/file.safetensors", tiny_model.picture(24)

local function outline_of(entries)
  local lines = {}
  for name, entry in pairs(entries) do
    lines[#lines + 1] = type(entry) == "string" and ("%s: %s"):format(name, entry)
      or ("%s[%s] own"):format(name, table.concat(entry:shape(), ","))
  end
  table.sort(lines)
  return table.concat(lines, "\n")
end

-- A tensor keeps its own values where it can.
local function tensor_of(sizes, fill, own)
  local shape, count = {}, 1.0
  for size in sizes:gmatch("%d+") do
    shape[#shape + 1] = math.min(tonumber(size), MOST_VALUES)
    count = count * shape[#shape]
  end
  if #shape == 0 or #shape > 4 or count > MOST_VALUES then
    return nil
  end
  fill = FILLS[fill] or tonumber(fill)
  if not fill and type(own) == "userdata" and own:size() == count then
    return own:reshape(table.unpack(shape))
  end
  return mn.tensor.zeros(table.unpack(shape)) + (fill or 0.5)
end

-- A reader of outlines, with one seed for each table of entries.
local function outlined(originals, use)
  local seeds, own = {}, {}
  for index, entries in ipairs(originals) do
    seeds[index] = outline_of(entries)
    for name, entry in pairs(entries) do
      own[name] = own[name] or entry
    end
  end
  local function read(outline)
    local entries = {}
    for line in outline:gmatch("[^\n\0]+") do
      local name, sizes, fill = line:match("^([^ []+)(%b[]) (.*)")
      if name then
        entries[name] = tensor_of(sizes, fill, own[name])
      elseif line:find(": ") then
        entries[line:match("^(.-): ")] = line:match(": (.*)")
      end
    end
    use(entries)
  end
  return { seeds = seeds, read = read }
end

local function saved(entries)
  mn.archive.save(path, entries)
  return path
end

local function entries_of(thing, ...)
  thing:save(path, ...)
  return mn.archive.load(path)
end

local readers = {}

local HEADER = '{"__metadata__":{"note":"é"},"a":{"dtype":"F32","shape":[2,1],"data_offsets":[0,8]},'
  .. '"b":{"dtype":"BF16","shape":[],"data_offsets":[8,10]},"c":{"dtype":"F16","shape":[3,0],"data_offsets":[10,10]}}'

local function with_header(header)
  return string.pack("<s8", header) .. "\0\0\128?\0\0\192\127\0\124"
end

-- From memory, where the sanitizer sees a read past the end.
local function read_archive(bytes)
  for _, entry in pairs(mn.archive.load("the file", bytes)) do
    local _ = tostring(entry)
  end
end

readers.archive = { seeds = { with_header(HEADER) }, read = read_archive }
readers.header = {
  seeds = { HEADER },
  read = function(header)
    read_archive(with_header(header))
  end,
}

local ROWS = "label,x,y\na,1,2\na,2,1\nb,8,1\nb,9,3\nc,1,9\nc,2,7\n,8,8\n,9,9\n"
local rows, frames = fixtures.file("rows.csv", ROWS), support.folder()
for frame = 1, 4 do
  local name = ("%s/%d.png"):format(mn.folders.make(frames .. "/" .. frame % 2), frame)
  mn.image.from_tensor(mn.random(frame):uniform(24, 24) * 255, "u8"):save(name)
end

local function project_of(pool, options)
  options.project = support.folder()
  return mn.open(pool, options)
end

local described, of_images = project_of(rows, {}), project_of(frames, { encoder = "shape" })
described:describe(mn.ontology.parse "class,wide,tall\na,0,0\nb,1,0\nc,0,1\nd,1,1")
of_images:teach_from_folders()

local function model_reader(project, source)
  return outlined({ entries_of(project:model()) }, function(entries)
    native_model.new(entries):save(path)
    local model = mn.model.load(path)
    local predictions = model:predict(source)
    local _ = tostring(model) .. tostring(predictions)
    predictions:write({ write = function() end }, { explain = entries.descriptions ~= nil })
  end)
end

readers.model = model_reader(of_images, frames .. "/1/1.png")
readers.described_model = model_reader(described, rows)
readers.perceptron = model_reader(project_of(rows, { classifier = "mlp" }), rows)

readers.dqn = outlined({ entries_of(mn.dqn.new { inputs = 2, actions = 2, hidden = { 3 } }) }, function(entries)
  local agent <close> = mn.dqn.load(saved(entries))
  agent:remember({ state = { 1, 2 }, action = agent:choose { 1, 2 }, next_state = { 2, 1 } }, 1)
  agent:learn()
end)

readers.gcn = outlined({ entries_of(mn.gcn.new()) }, function(entries)
  mn.encoder.open(mn.gcn.load(saved(entries))):encode(picture)
end)

readers.agent = outlined({ mn.archive.load("lua/meniscus/agent/shipped.safetensors") }, function(entries)
  Scorer.load(saved(entries))
end)

-- Whatever the cache holds, a project must still work.
local spaced = project_of(fixtures.file("rows.csv", ROWS), {})
local space_path = mn.folders.cache() .. "/spaces/" .. files.digest(files.resolve(spaced.pool.path) or "")
spaced:next(1)
readers.space = outlined({ mn.archive.load(space_path) }, function(entries)
  mn.archive.save(space_path, entries)
  spaced.kept = nil
  assert(pcall(spaced.next, spaced, 1))
end)

local function encoder_reader(folder, use)
  local original = mn.archive.load(folder .. "/model.safetensors")
  local config = support.read(folder .. "/config.json")
  local weights = outlined({ original }, function(entries)
    support.write(folder .. "/config.json", config)
    mn.archive.save(folder .. "/model.safetensors", entries)
    use(folder, {})
  end)
  return weights, {
    seeds = { config },
    read = function(text)
      support.write(folder .. "/config.json", text)
      mn.archive.save(folder .. "/model.safetensors", original)
      use(folder, { precision = #text % 2 == 0 and "float32" or nil })
    end,
  }
end

local function see(folder, options)
  local encoder <close> = mn.encoder.open(folder, options)
  encoder:encode(picture)
end

local function hear(folder, options)
  local encoder = mn.encoder.text(folder, options)
  encoder:embed { "a crack" }
  encoder:free()
end

readers.dinov2, readers.dinov2_config = encoder_reader(tiny_model.write(), see)
readers.resnet, readers.resnet_config = encoder_reader(tiny_towers.resnet(), see)
readers.siglip, readers.siglip_config = encoder_reader(tiny_towers.siglip(), function(...)
  see(...)
  hear(...)
end)
readers.bert, readers.bert_config = encoder_reader(tiny_towers.bert(), hear)

return readers
