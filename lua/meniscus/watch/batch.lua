---Classifies those pages of some files that have not been answered for yet.
local indices = require "meniscus.indices"
local native = require "meniscus.native.pool"
local new_pool = require "meniscus.pool.pool"
local unicode = require "meniscus.host.unicode"

---What has been answered of a file. The marks tell a stack that has grown from one that has been replaced.
---@class mn.Answered
---@field pages integer
---@field first? string|integer the first page's mark
---@field last? string|integer the last page's
---@field missed? table<integer, true> the pages that could not be read

---@class mn.WatchedFile
---@field path string
---@field since number when it was last seen to change
---@field due number when to look at it again
---@field final? boolean it has stood still for so long that it counts as finished
---@field answered? mn.Answered before the batch, and then after it
---@field problems string[] from the batch
---@field entries integer[] in the batch's pool, by page

---@param pool mn.native.Pool
---@param file mn.WatchedFile
---@param page integer
---@return string|integer|nil mark nothing if the page cannot be read
local function mark_of(pool, file, page)
  local item = pool:items({ file.entries[page] })[1]
  if #file.entries == 1 and not file.path:lower():find("%.tiff?$") then
    return pool:ids({ item })[1]
  end
  local read, image = pcall(pool.read, pool, item)
  local _ <close> = read and image or nil
  return read and image:checksum() or nil
end

---Adds a file's new pages to the wanted entries.
---@param pool mn.native.Pool
---@param file mn.WatchedFile
---@param wanted integer[]
local function choose_pages(pool, file, wanted)
  local before, pages = file.answered or { pages = 0 }, #file.entries
  if pages < before.pages and not file.final then
    file.problems[#file.problems + 1] = file.path .. " is being written again"
    return
  elseif pages == 0 then
    return
  end
  local first = mark_of(pool, file, 1)
  local same = pages >= before.pages
    and (before.first or first) == first
    and (not before.last or before.last == mark_of(pool, file, before.pages))
  for page, entry in ipairs(file.entries) do
    wanted[#wanted + 1] = (not same or page > before.pages or before.missed and before.missed[page]) and entry or nil
  end
  file.answered = { pages = pages, first = first, last = pages > 1 and mark_of(pool, file, pages) or nil }
end

---@param model mn.Model
---@param root string
---@param batch mn.WatchedFile[]
---@param options mn.PredictOptions
---@return mn.Predictions?
local function classify(model, root, batch, options)
  local paths, by_name, wanted = {}, {}, {}
  for index, file in ipairs(batch) do
    paths[index], by_name[unicode.spell(file.path)], file.entries, file.problems = file.path, file, {}, {}
  end
  ---@return mn.WatchedFile, integer
  local function place_of(name)
    local stack, page = name:match("^(.+)#(%d+)$")
    return by_name[name] or by_name[stack], by_name[name] and 1 or tonumber(page) --[[@as integer]]
  end

  local whole <close> = native.open(root, { files = paths })
  for entry, name in ipairs(whole:names(indices.range(whole:entry_count()))) do
    table.insert(place_of(name).entries, entry)
  end
  for _, problem in ipairs(whole:problems()) do
    table.insert(place_of(problem.name).problems, problem.message)
  end
  for _, file in ipairs(batch) do
    choose_pages(whole, file, wanted)
  end
  if not wanted[1] then
    return nil
  end

  table.sort(wanted)
  local view, encoder = model:readers()
  -- `Pool:encode` would report problems at once, though a file that is being written may yet mend.
  local part = whole:part(wanted)
  local features = part:encode(encoder, view)
  local pool = new_pool { path = root, native = part, view = view, encoder = encoder, cached = features }
  for _, problem in ipairs(pool:problems()) do
    local file, page = place_of(problem.name)
    file.answered.missed = file.answered.missed or {}
    file.answered.missed[page], file.problems[#file.problems + 1] = true, problem.message
  end
  return #pool > 0 and model:predict(pool, options) or nil
end

return classify
