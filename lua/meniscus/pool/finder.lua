---From a name as someone wrote it to an item of a pool.
local files = require "meniscus.host.files"
local indices = require "meniscus.indices"
local lfs = require "lfs"
local spelling = require "meniscus.spelling"
local text = require "meniscus.text"

local AMBIGUOUS = 0

-- In a larger pool, the search for a similar name would take seconds.
local MOST_TO_SPELL = 20000

---@param map table<string, integer>
---@param key string
---@param item integer
local function enter(map, key, item)
  map[key] = (map[key] or item) == item and item or AMBIGUOUS
end

---Iterates over a path and what is left of it after each slash, with the folder that was last taken off.
---@param path string
---@return fun(): string?, string?
local function tails(path)
  local rest, folder = path, nil ---@type string?, string?
  return function()
    local tail, before = rest, folder
    folder, rest = (rest or ""):match("^([^/]*)/(.+)$")
    return tail, before
  end
end

---@param pool mn.Pool
---@return fun(name: string, hinted: boolean): integer?, string?
local function finder(pool)
  local native, names, whole, partial, stems = pool.native, nil, nil, {}, {}
  local root = files.resolve(pool.path) or pool.path
  local given = pool.path:gsub("/+$", "")
  local folder_name = text.path_key(root:match("[^/]*$"))

  ---The core knows a file by its bytes, and people by their spelling.
  ---@param name string
  ---@return integer?
  local function find_exactly(name)
    return native:find_name(pool.table and name or text.unspell(name))
  end

  ---@param path string
  ---@param folder string
  ---@return integer?
  local function find_within(path, folder)
    local inside = not pool.table and path:sub(1, #folder + 1) == folder .. "/"
    return inside and find_exactly(path:sub(#folder + 2)) or nil
  end

  ---This indexes every name in Lua, so it comes last.
  ---@param name string
  ---@return integer?
  local function find_loosely(name)
    if not whole then
      local entries = indices.range(native:entry_count())
      local items = native:items(entries):totable()
      names, whole = native:names(entries), {}
      for entry, known in ipairs(names) do
        for tail, folder in tails(text.path_key(known)) do
          enter(folder and partial or whole, tail, items[entry])
          enter(stems, not pool.table and tail:match("^(.+)%.%a+$") or tail, items[entry])
        end
      end
    end
    local key = text.path_key(name)
    if whole[key] or partial[key] then
      return whole[key] or partial[key]
    end
    -- A path to a file on this machine means that file, and no other of the same name.
    local real = not pool.table and lfs.attributes(name, "mode") == "file" and files.resolve(name)
    if real then
      return find_within(real, root)
    end
    -- A path through a folder with the pool's name must match from there on. Any other may be from before a renaming.
    local absolute = (key:find("^/") or key:find("^%a:/")) and not key:find("/" .. folder_name .. "/", 1, true)
    for tail, folder in tails(key) do
      if whole[tail] and (absolute or folder == folder_name) then
        return whole[tail]
      end
    end
    return stems[key]
  end

  return function(name, hinted)
    if name:find("\0", 1, true) then
      return nil, ("no name in %s holds a zero byte"):format(pool.path)
    end
    local item = find_exactly(name)
      or find_within(name, root)
      or find_within(name, given)
      or find_loosely(name)
    local noun = pool.table and "row" or "image"
    if item == AMBIGUOUS then
      return nil, ('more than one %s in %s goes by "%s"; give its whole path'):format(noun, pool.path, name)
    elseif item then
      return item
    end
    local nearest = find_exactly(name .. "#1") and name .. "#1"
      or hinted and #pool <= MOST_TO_SPELL and spelling.nearest(name, names or {})
    local hint = nearest and (' (did you mean "%s"?)'):format(nearest) or ""
    return nil, ('no %s "%s" in %s%s'):format(noun, name, pool.path, hint)
  end
end

return finder
