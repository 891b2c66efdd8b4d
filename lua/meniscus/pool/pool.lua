local fail = require "meniscus.fail"
local groups = require "meniscus.pool.groups"
local indices = require "meniscus.indices"
local lists = require "meniscus.lists"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local tensor = require "meniscus.tensor"
local text = require "meniscus.text"

---The distinct images or rows of a pool, as items numbered from 1 to `#pool`.
---Copies are one item. Items are in the order of their content's hash, which says nothing about their names.
---@class mn.Pool
---@operator len: integer
---@field path string
---@field view? mn.View for images
---@field stored_view? string the text of its project's view when it was opened
---@field encoder? mn.Encoder for images, once they are encoded
---@field tuned? boolean its encoder has learnt from its project's labels
---@field lacks_off_scale? boolean `leave_out_off_scale` has left images out
---@field grouping mn.Grouping which images belong together
---@field package options mn.PoolOptions
---@field package reported integer how many problems the user has been told of
---@field package cached? mn.CachedFeatures
---@field package finder? fun(name: string, hint: boolean): integer?, string?
---@field native mn.native.Pool the core's pool, which also knows each item's copies
---@field table? mn.FeatureTable for a table of features
local Pool = {}
Pool.__index = Pool

local CHUNK = 1024
local MOST_NAMED_PROBLEMS = 20

---@param fields table with at least `path` and `native`
---@return mn.Pool
local function new_pool(fields)
  return setmetatable(lists.merge({ options = {}, grouping = {}, reported = 0 }, fields), Pool)
end

---Names on standard error the images that were left out since the last call, and fails if none is left.
function Pool:report_problems()
  local problems = self:problems()
  for index = self.reported + 1, math.min(#problems, self.reported + MOST_NAMED_PROBLEMS) do
    notify("left out: %s", problems[index].message)
  end
  if #problems > self.reported then
    notify("%s left out, %d kept", text.count(#problems, "image"), #self)
  end
  self.reported = #problems
  if #self == 0 then
    fail("%s has no images that can be read (PNG, JPEG, TIFF, BMP, PNM or video)", self.path)
  end
end

---The pool's encoder, before any image is encoded. Its parts share it, so that the weights are loaded once.
---@return mn.Encoder
function Pool:open_encoder()
  local options = self.options
  if type(options.encoder) ~= "userdata" then
    local name = options.encoder --[[@as string?]]
    options.encoder = require "meniscus.encoder".open(name, { precision = options.precision })
  end
  return options.encoder --[[@as mn.Encoder]]
end

---Encodes the images, unless that is done. Leaving out a damaged one renumbers the items after it.
---@return mn.Pool self
function Pool:encode()
  if self.table or self.cached then
    return self
  end
  local encoder = self:open_encoder()
  self.encoder, self.cached, self.finder = encoder, require "meniscus.pool.features"(self, encoder), nil
  self:report_problems()
  return self
end

---Names and leaves out the images beyond the view's scales, as encoding would. That renumbers the items after them.
function Pool:leave_out_off_scale()
  if self.view and not self.cached then
    local size = #self
    self.native:leave_out_off_scale(self.view)
    self.lacks_off_scale, self.finder = self.lacks_off_scale or #self < size, nil
    self:report_problems()
  end
end

---The items whose features are at hand, found without encoding any.
---@return mn.Indices
function Pool:encoded()
  return (self.table or self.cached) and indices.range(#self) or self.native:cached(self:open_encoder(), self.view)
end

---A pool of some items alone, with their copies, numbered from 1 in the same order. It is encoded when its features
---are needed, into the same cache.
---```lua
---mn.droplets.write("frames", { count = 20 })
---local pool = mn.pool.open("frames", { encoder = "shape", encode = false })
---print(pool:part(mn.indices.range(5)):encode(), #pool:encoded())
---```
---@param items mn.Indices|integer[]
---@return mn.Pool
function Pool:part(items)
  local wanted = tensor.zeros(#self)
  wanted[indices(items)] = 1
  local entries = wanted:take(self.native:items(indices.range(self.native:entry_count()))):nonzero()
  return new_pool {
    path = self.path,
    options = self.options,
    grouping = self.grouping,
    view = self.view,
    tuned = self.tuned,
    native = self.native:part(entries),
    table = self.table and require "meniscus.pool.table".part(self.table, entries),
  }
end

---@return integer
function Pool:__len()
  return #self.native
end

---@return string
function Pool:__tostring()
  local copies, problems = self:copies(), #self:problems()
  return ("%s: %s%s%s"):format(
    self.path,
    text.count(#self, self.table and "row" or "image"),
    copies > 0 and (", %d more that repeat them"):format(copies) or "",
    problems > 0 and (", %d left out"):format(problems) or ""
  )
end

---The features of some items, or of all: a row for each.
---@param items? mn.Indices|integer[]
---@return mn.Tensor
function Pool:features(items)
  self:encode()
  items = items or indices.range(#self)
  return self.table and require "meniscus.pool.table".features(self, items) or self.cached:take(items)
end

---The runs of features that belong together.
---@return mn.FeatureBlock[]
function Pool:blocks()
  if self.table then
    return require "meniscus.pool.table".blocks(self.table)
  end
  local blocks = self:encode().encoder:blocks()
  blocks[#blocks].of_objects = require "meniscus.cut.folder".holds_crops(self.path) or nil
  return blocks
end

---The names of some items, or of all. An item with copies goes by the first.
---@param items? mn.Indices|integer[]
---@return string[]
function Pool:names(items)
  return self.native:names(self.native:first_entries(items or indices.range(#self)))
end

---The content hashes of some items, or of all. An image keeps its id wherever it is moved, and labels go by it.
---@param items? mn.Indices|integer[]
---@return string[] ids
function Pool:ids(items)
  return self.native:ids(items or indices.range(#self))
end

---The item that has an id, if the pool holds it.
---@param id string
---@return integer? item
function Pool:find_id(id)
  return self.native:find(id)
end

---How many further files or rows repeat one of the items.
---@return integer
function Pool:copies()
  return self.native:entry_count() - #self
end

---Every name in order, copies too, and the item of each.
---@return string[] names
---@return mn.Indices items
function Pool:listing()
  local entries = indices.range(self.native:entry_count())
  return self.native:names(entries), self.native:items(entries)
end

---Goes through the listing a thousand or so names at a time: `for names, items in pool:chunks()`.
---@return fun(): string[]?, mn.Indices?
function Pool:chunks()
  local next_entries = lists.chunks(self.native:entry_count(), CHUNK)
  return function()
    local entries = next_entries()
    if entries then
      return self.native:names(entries), self.native:items(entries)
    end
  end
end

---The group of each of some items, or of all. An item that has none is alone in its own.
---@param items? mn.Indices|integer[]
---@return mn.Indices? groups numbered from 1; nothing if no two items share one
---@return integer count
function Pool:groups(items)
  local numbers, count = groups.number(self, items or indices.range(#self))
  return count < #numbers and numbers or nil, count
end

---@class mn.FindOptions
---@field hint? boolean false spares the search for a similar name when there is no such image

---The item that a name stands for: a path within the pool, a longer or a Windows path, or a bare name if only one
---image has it.
---@param name string
---@param options? mn.FindOptions
---@return integer? item
---@return string? problem why there is none
function Pool:find(name, options)
  self.finder = self.finder or require "meniscus.pool.finder"(self)
  return self.finder(name, not options or option.check(options, { "hint" }).hint ~= false)
end

---The files that were left out, and why.
---@return { name: string, message: string }[]
function Pool:problems()
  return self.native:problems()
end

---Reads one image.
---@param item integer|string an item, or its name
---@return mn.Image
function Pool:image(item)
  if type(item) ~= "string" then
    return self.native:read(item)
  end
  local found, problem = self:find(item)
  return self.native:read(found or fail("%s", problem))
end

---A contact sheet of some images, or of a sample of 24.
---@param items? mn.Indices|integer[]|string[] items, or their names
---@param options? mn.plot.SheetOptions the captions are the names unless given
---@return mn.Figure
function Pool:sheet(items, options)
  local images, names = {}, {}
  items = (type(items) == "string" or type(items) == "number") and { items } or items
  for index, item in ipairs(items or indices.range(math.min(#self, 24))) do
    images[index] = self:image(item)
    names[index] = type(item) == "string" and item or self:names({ item --[[@as integer]] })[1]
  end
  return require "meniscus.plot".sheet(images, lists.merge({ captions = names, view = self.view }, options or {}))
end

---Saves the features, with a row for each name in order: as `.csv` with a `file` column first, or as `.npy` with the
---names in a `.json` beside it.
---@param path string
function Pool:save_features(path)
  local extension = path:lower():match("%.(%w+)$")
  if self.table then
    fail("%s is a table of features already", self.path)
  elseif extension == "csv" then
    return require "meniscus.pool.save_csv"(self, path)
  elseif extension ~= "npy" then
    fail("features are saved as .npy or .csv, not as %s", path)
  end
  require "meniscus.pool.sidecar".save_with_matrix(self, self:encode().cached, path)
end

return new_pool
