local groups = require "meniscus.pool.groups"
local lfs = require "lfs"
local lists = require "meniscus.lists"
local native = require "meniscus.native.pool"
local new_pool = require "meniscus.pool.pool"
local option = require "meniscus.options"
local views = require "meniscus.view"

---Pools: the images in a folder, or the rows of a table, with their features.
---@class mn.pool
local pools = {}

-- Some are not read, but the readers of tables know best what to do about them.
local TABLE_EXTENSIONS = lists.set "npy csv tsv txt npz xlsx xlsm xls ods"

---@class mn.PoolOptions
---@field encoder? string|mn.Encoder a hub's name, a folder or "shape"; DINOv2-small by default
---@field precision? "fastest"|"float32"|"int8"
---@field view? mn.View by default, one whose scales hold all of the pool's images
---@field group? string a pattern in the paths such as "run_{run}/", a CSV of file and group, or "none"
---@field labels? string[] for a matrix: each row's class
---@field encode? boolean false puts encoding off until features are needed

---Whether a path names a table of features.
---@param path string
---@return boolean
function pools.is_table(path)
  local extension = path:lower():match("%.(%w+)$")
  return TABLE_EXTENSIONS[extension] ~= nil and lfs.attributes(path, "mode") ~= "directory"
end

---Opens a folder of images, one image, a `.npy` or `.csv` table of features, or a matrix.
---Images that the cache lacks are encoded; those that cannot be read are named and left out.
---```lua
---mn.droplets.write("frames", { count = 20 })
---local pool = mn.pool.open("frames", { encoder = "shape" })
---print(pool, pool:features():size(2), pool:names { 1, 2 }[1])
---```
---@param source string|mn.Tensor
---@param options? mn.PoolOptions
---@return mn.Pool
function pools.open(source, options)
  options = option.check(options, { "encoder", "precision", "view", "group", "labels", "encode" })
  local path = type(source) == "string" and source or "the matrix"
  local fields = { path = path, options = { encoder = options.encoder, precision = options.precision } }
  if type(source) ~= "string" or pools.is_table(source) then
    fields.table, fields.native = require "meniscus.pool.table".read(source, options.labels)
  else
    fields.native, fields.view = native.open(source), options.view or views.new()
    if not options.view then
      fields.native:cover(fields.view)
    end
  end
  local pool = new_pool(fields)
  pool:report_problems()
  if options.group then
    groups.assign(pool, options.group)
  end
  return options.encode == false and pool or pool:encode()
end

return pools
