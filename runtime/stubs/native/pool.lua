---@meta meniscus.native.pool

---The core's pools. `mn.pool` adds tables, encoders and names as people write them.
---@class mn.native.pool
local pool = {}

---@class mn.native.PoolChoice
---@field files? string[] only these paths within the folder; they and their features stay out of the cache
---@field shard? integer only the files that fall to this one
---@field shards? integer
---@field caches? string[] other cache folders, whose indexes are added to this one's

---@param path string a folder or one image
---@param options? mn.native.PoolChoice
---@return mn.native.Pool
function pool.open(path, options) end

---@param rows mn.Tensor
---@return string digests 32 bytes for each row
function pool.digests(rows) end

---@param digests string
---@param names? string[]
---@return mn.native.Pool
function pool.of_table(digests, names) end

---Reads only some rows of a `.npy` matrix that is stored by rows.
---@param path string
---@param rows mn.Indices|integer[]
---@return mn.Tensor
---@return integer total the rows in the file
function pool.npy_rows(path, rows) end

---An item is one distinct image or row, and `#pool` counts them. An entry is one place where an item occurs.
---@class mn.native.Pool
---@operator len: integer
local Pool = {}

---@return integer
function Pool:entry_count() end

---@param entries mn.Indices|integer[]
---@return mn.Indices items
function Pool:items(entries) end

---@param items mn.Indices|integer[]
---@return mn.Indices entries
function Pool:first_entries(items) end

---@param entries mn.Indices|integer[]
---@return string[]
function Pool:names(entries) end

---@param items mn.Indices|integer[]
---@return string[] hashes
function Pool:ids(items) end

---@param id string
---@return integer? item
function Pool:find(id) end

---@param name string
---@return integer? item if just one has exactly this name
function Pool:find_name(name) end

---@param items mn.Indices|integer[]
---@param digests string
---@return boolean
function Pool:has_digests(items, digests) end

---@return { name: string, message: string }[]
function Pool:problems() end

---For each shard, a number that changes with the paths and sizes of the images that fall to it.
---@param shards integer
---@return integer[]
function Pool:shard_sums(shards) end

---Fixes the view's missing scales so that they hold every image.
---@param view mn.View
function Pool:cover(view) end

---Leaves out the files of one image that lie beyond the view's scales, without reading them.
---@param view mn.View
function Pool:leave_out_off_scale(view) end

---@param item integer
---@return mn.Image
function Pool:read(item) end

---Encodes what the cache lacks, and leaves out the images that cannot be read.
---@param encoder mn.Encoder
---@param view mn.View
---@return mn.native.Features
---@return string? warning why new features could not be cached
function Pool:encode(encoder, view) end

---@param encoder mn.Encoder
---@param view mn.View
---@return mn.Indices items those that the cache has features for
function Pool:cached(encoder, view) end

---@param entries mn.Indices|integer[]
---@return mn.native.Pool
function Pool:part(entries) end

---Saves each object as `ID_N.png`, and leaves out the images that cannot be read or do not fit the view.
---@param view mn.View
---@param folder string
---@param least_area integer
---@param margin integer
---@param um_per_px number 0 if unknown
---@return mn.Tensor parents for each item, its number of objects and the area searched
---@return mn.Measures objects in the order of the items
function Pool:cut(view, folder, least_area, margin, um_per_px) end

---@class mn.native.Features
local Features = {}

---@param items mn.Indices|integer[]
---@return mn.Tensor? rows
---@return string? damage if a row is damaged. Such rows are out of the cache by then, so encode again.
function Features:take(items) end

---Writes those rows as a `.npy` file, without holding them in memory.
---@param items mn.Indices|integer[]
---@param path string
---@return nil
---@return string? damage as for `take`
function Features:save(items, path) end

return pool
