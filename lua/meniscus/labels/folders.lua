---Labels as a folder of images for each class.
local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folder_name = require "meniscus.labels.folder_name"
local folders = require "meniscus.folders"
local given_labels = require "meniscus.labels.given"
local keep_apart = require "meniscus.disk.keep_apart"
local lfs = require "lfs"
local notify = require "meniscus.notify"
local pools = require "meniscus.pool"
local scratch = require "meniscus.disk.scratch"
local text = require "meniscus.text"

local sorted = {}

-- A page or a frame is not a file, so it goes out as a PNG whose last chunk of text says which item it is.
local TAG, ID_BYTES, CRC_BYTES, END_BYTES = "tEXtMeniscus item\0", 64, 4, 12

---@param bytes string
---@return integer
local function crc32(bytes)
  local crc = 0xFFFFFFFF
  for place = 1, #bytes do
    crc = crc ~ bytes:byte(place)
    for _ = 1, 8 do
      crc = crc >> 1 ~ (crc & 1) * 0xEDB88320
    end
  end
  return crc ~ 0xFFFFFFFF
end

---@param pool mn.Pool
---@param label mn.Label
---@param path string
local function save_page(pool, label, path)
  local image <close> = pool:image(label.item)
  local shown = image:format() == "float" and pool.view:render(image) or image
  shown:save(path)
  local file <close>, chunk = assert(io.open(path, "r+b")), TAG .. label.id
  file:seek("end", -END_BYTES)
  local ending = file:read(END_BYTES)
  file:seek("end", -END_BYTES)
  file:write(string.pack(">I4", #chunk - #"tEXt"), chunk, string.pack(">I4", crc32(chunk)), ending)
  assert(file:flush())
end

---@param path string
---@return string? id
local function tag_of(path)
  local file <close> = io.open(path, "rb")
  local tail = file and file:seek("end", -(#TAG + ID_BYTES + CRC_BYTES + END_BYTES)) and file:read(#TAG + ID_BYTES)
  return tail and tail:match("^" .. TAG .. "(%x+)$") or nil
end

---Images are matched by content, so their names and deeper folders do not matter.
---@param pool mn.Pool
---@param path string
---@return mn.Assignment[]
function sorted.read(pool, path)
  local other, assignments, unmatched = pools.open(path, { encode = false }), {}, {}
  for _, given in ipairs(given_labels(other)) do
    local item = pool:find_id(other:ids({ given.item })[1])
    local tag = not item and tag_of(path .. "/" .. text.unspell(given.file))
    given.item = item or tag and pool:find_id(tag) --[[@as integer]]
    table.insert(given.item and assignments or unmatched, given)
  end
  if not assignments[1] then
    local fault = unmatched[1] and "no copy of an image in " .. pool.path or "no images"
    fail("the subfolders of %s, whose names would be the classes, hold %s. Nothing was changed.", path, fault)
  elseif unmatched[1] then
    local count = text.count(#unmatched, "image")
    notify('passed over %s of which %s has no exact copy, such as "%s"', count, pool.path, unmatched[1].file)
  end
  return assignments
end

---The folder appears whole or not at all.
---@param pool mn.Pool
---@param labels mn.Label[]
---@param path string
function sorted.write(pool, labels, path)
  if pool.table then
    fail("%s is a table of features, so it has no images to sort; save its labels as .csv", pool.path)
  end
  keep_apart(path, pool.path)
  local parent, last = path:match("^(.-)([^/]+)/*$")
  local draft <close> = scratch(("%s.%s-%x"):format(parent, last, math.random(1 << 62)))
  local root = lfs.attributes(pool.path, "mode") == "directory" and pool.path .. "/" or pool.path:match("^.*/") or ""
  local taken = {}
  for _, label in ipairs(labels) do
    local class, cut = folder_name.of(label.label)
    local folder, original = folders.make(draft.path .. "/" .. class) .. "/", root .. text.unspell(label.file)
    if cut and not lfs.attributes(folder .. folder_name.WHOLE) then
      files.save(folder .. folder_name.WHOLE, label.label)
    end
    local is_page = label.file:find("#%d+$") and not lfs.attributes(original)
    local name = folder_name.of(label.file:match("[^/]*$") .. (is_page and ".png" or ""))
    name = taken[text.key(folder .. name)] and ("%.12s-%s"):format(label.id, name) or name
    taken[text.key(folder .. name)] = true
    if is_page then
      save_page(pool, label, folder .. name)
    else
      files.copy(original, folder .. name)
    end
  end
  local moved, problem = os.rename(draft.path, path)
  return moved or fail("cannot write %s: %s", path, problem)
end

return sorted
