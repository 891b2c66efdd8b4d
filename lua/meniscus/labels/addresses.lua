local unicode = require "meniscus.host.unicode"

---@param address string
---@return string
local function decode(address)
  local bytes = address:gsub("%%(%x%x)", function(digits)
    return string.char(tonumber(digits, 16))
  end)
  return unicode.spell((bytes:gsub("\0", "")))
end

---What is left of a file's name once it is uploaded: Django makes spaces underscores, and drops punctuation and signs.
---@param name string
---@return string
local function as_uploaded(name)
  local ascii = name:gsub(" ", "_"):gsub("[^%w_.\128-\255-]", "")
  return (ascii:gsub("\xC2.", ""):gsub("\u{D7}", ""):gsub("\xE2..", ""))
end

---@param pool mn.Pool
---@return table<string, string|false> names by what uploading makes of them; false where images share that
local function index_uploads(pool)
  local names, owners = {}, {}
  for chunk, items in pool:chunks() do
    for index, name in ipairs(chunk) do
      local key, item = as_uploaded(name:match("[^/]*$")), items and items[index]
      names[key], owners[key] = (owners[key] or item) == item and names[key] ~= false and name, item
    end
  end
  return names
end

---From an image's address in Label Studio to a name for the pool to look up.
---@param pool mn.Pool
---@return fun(address: string): string
local function new_locator(pool)
  local uploads
  return function(address)
    local path = address:match("[?&]d=([^&]*)")
      or address:match("[?&]filepath=([^&]*)")
      or address:match("^https?://[^/]*/([^?]*)")
      or address:gsub("^%a[%w+]*://[^/]*/", "")
    local uploaded = path:match("%f[%w]upload/%d+/" .. ("%x"):rep(8) .. "%-([^/]+)$")
    if uploaded then
      uploads = uploads or index_uploads(pool)
      return uploads[as_uploaded(decode(uploaded))] or decode(uploaded)
    end
    -- Only cloud storage leaves paths unencoded. From the root, a path may have folders that the pool's names lack.
    for _, name in ipairs { decode(path), path, "/" .. decode(path), "/" .. path } do
      if pool:find(name, { hint = false }) then
        return name
      end
    end
    return decode(path)
  end
end

return new_locator
