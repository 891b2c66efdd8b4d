local fail = require "meniscus.fail"
local groups = require "meniscus.pool.groups"
local lfs = require "lfs"
local mn = require "meniscus"
local notify = require "meniscus.notify"
local runs = require "meniscus.model.runs"
local shard = require "meniscus.shards.images"
local shared = require "meniscus.cli.shared"
local unicode = require "meniscus.host.unicode"

---@param path string
---@return boolean
local function is_model(path)
  return lfs.attributes(path, "mode") == "file"
    and not mn.pool.is_table(path)
    and not path:lower():find("%.tiff?$")
    and not require "meniscus.project.location".existing(path)
end

---With several sources, names must say which one they are from.
---@param source string
---@return string
local function prefix_of(source)
  if mn.pool.is_table(source) then
    return source .. "#"
  end
  return lfs.attributes(source, "mode") == "directory" and source:gsub("/*$", "/", 1) or source:match("^.*/") or ""
end

---In a shard this goes no further than encoding.
---@param arguments table
---@return mn.Model
---@return (string|mn.Pool)[] sources
---@return mn.Label[]? labels a project's, for counting by parent
local function prepare(arguments)
  local images = arguments.images
  if is_model(arguments.pool) then
    local model = mn.model.load(arguments.pool, shared.pick(arguments, "encoder language_encoder"))
    if not images[1] then
      fail("name the images to classify: meniscus predict %s IMAGES", arguments.pool)
    end
    shard.for_model(model, images)
    return model, images
  end
  shard.for_project(arguments.pool, shared.settings(arguments), images)
  local project = shared.open(arguments)
  return project:model(), images[1] and images or { project.pool }, arguments.by == "parent" and project:labels() or nil
end

---@type mn.Command
return {
  summary = "Classify the pool, or other images",
  details = "Prints CSV with the columns file,label,confidence,novelty,unfamiliar. Confidence is the chance that "
    .. "the label is right. An image whose novelty is above 1 is unfamiliar: unlike those that the model learnt from. "
    .. 'With descriptions, the column basis says "ranking" where confidence only orders the images, or "no match" '
    .. "where no description fits. For an exported model, --encoder names a folder with a copy of its encoder.",
  example = "meniscus predict frames/ >today.csv\nmeniscus predict model.safetensors tomorrow/ >tomorrow.csv\n"
    .. "meniscus predict model.safetensors camera/ --watch --resume line.csv >>line.csv",

  arguments = function(parser)
    parser:argument("pool", "A pool with labels or descriptions, or an exported model."):argname("POOL|MODEL")
    parser:argument("images", "Folders, images or tables; by default, the pool."):argname("IMAGES"):args("*")
    parser:option("--by", "Answer for each run, or each image that crops were cut from."):choices { "run", "parent" }
    parser:option("--outlines", "With --by parent, draw the classes on the parents, in this folder."):argname("FOLDER")
    parser:option("--no-event", "The class of frames in which nothing happens. Remembered."):argname("CLASS")
    parser:option("--only", "Choose among these classes alone."):argname("CLASS,CLASS"):convert(shared.names)
    parser:flag("--explain", "Name the described attributes that spoke for each answer.")
    parser:option("--evidence", "Save each image with the evidence for its class laid over it."):argname("FOLDER")
    parser:option("--language-encoder", "For an exported model: a folder with its SigLIP."):argname("FOLDER")
    parser:flag("--watch", "Go on with each image that is added to the folder, until Ctrl-C.")
    parser:flag("--new-only", "With --watch, pass over the images that are there at the start.")
    parser:option("--resume", "With --watch, pass over those that this earlier output lists."):argname("CSV")
    parser:option("--interval", "With --watch, seconds between looks; 0.5 by default."):argname("S"):convert(tonumber)
    parser
      :option("--patience", "With --watch, seconds until a doubtful file counts as finished; 20 by default.")
      :argname("S")
      :convert(tonumber)
    shared.shard_options(parser)
    shared.project_options(parser)
  end,

  check = function(arguments)
    local watching = arguments.new_only or arguments.resume or arguments.interval or arguments.patience
    if arguments.watch and (arguments.by or arguments.evidence or arguments.shard or arguments.images[2]) then
      return "--watch follows one folder, image by image, so it takes no --by, --evidence or --shard"
    elseif watching and not arguments.watch then
      return "--new-only, --resume, --interval and --patience need --watch"
    elseif next(shared.pick(arguments, "classifier precision white project")) and is_model(arguments.pool) then
      return "an exported model has its own settings, so --classifier, --precision, --white and --project do not apply"
    elseif arguments.language_encoder and not is_model(arguments.pool) then
      return "a project's language encoder is chosen by `meniscus describe`"
    end
    return arguments.outlines and arguments.by ~= "parent" and "--outlines needs --by parent" or nil
  end,

  run = function(arguments)
    local model, sources, labels = prepare(arguments)
    if arguments.watch then
      return require "meniscus.cli.watch"(model, arguments.images[1] or arguments.pool, arguments)
    end
    for index, source in ipairs(sources) do
      local predictions = model:predict(source, { only = arguments.only })
      for _, caveat in ipairs(predictions.reasons and predictions.reasons:caveats() or {}) do
        notify("%s", caveat)
      end
      local subfolder = sources[2] and "/" .. index or ""
      if arguments.evidence then
        model:save_evidence(predictions.pool, arguments.evidence .. subfolder)
      end
      local layout = { header = index == 1, prefix = sources[2] and unicode.spell(prefix_of(source --[[@as string]])) }
      if arguments.by == "run" then
        if arguments.group then
          groups.assign(predictions.pool, arguments.group)
        end
        runs.write(io.stdout, predictions:by_run(arguments.no_event), layout)
      elseif arguments.by == "parent" then
        local parents = predictions:by_parent(labels)
        parents:write(io.stdout, layout)
        if arguments.outlines then
          parents:outline(arguments.outlines .. subfolder)
        end
      else
        layout.explain = arguments.explain
        predictions:write(io.stdout, layout)
      end
    end
  end,
}
