local fail = require "meniscus.fail"
local files = require "meniscus.host.files"
local folder = require "meniscus.cut.folder"
local folders = require "meniscus.folders"
local indices = require "meniscus.indices"
local json = require "meniscus.host.json"
local keep_apart = require "meniscus.disk.keep_apart"
local labels = require "meniscus.cut.labels"
local lfs = require "lfs"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local settings = require "meniscus.project.settings"
local text = require "meniscus.text"
local viewing = require "meniscus.viewing"
local write_tables = require "meniscus.cut.tables"

local PROPOSAL_IMAGES, LONGEST_STEM, MOST_NAMED = 8, 180, 5

---@class mn.CutOptions
---@field out string the folder for the crops: a new one, or that of an earlier cut
---@field um_per_px? number the side of a pixel in micrometres
---@field polarity? "dark"|"bright" whether objects are darker than their background
---@field threshold? number the contrast, from 0 to 1, that an object must reach
---@field least_area? integer leave out objects of fewer pixels
---@field margin? integer pixels around each object; 4 unless given
---@field project? string the folder of the images' project, if it is not their own

---What `mn.cut` found. It prints as a summary.
---@class mn.Cut
---@field out string
---@field parents string[] the images' names
---@field counts mn.Tensor each parent's number of objects
---@field files string[] each object's crop
---@field parent_of mn.Indices each object's parent
---@field measures mn.Measures in pixels
local Cut = {}
Cut.__index = Cut

---@return string
function Cut:__tostring()
  return ("%s from %s, in %s"):format(text.count(#self.files, "object"), text.count(#self.parents, "image"), self.out)
end

---The project's view if it has steps, and otherwise the proposed one.
---@param pool mn.Pool
---@param options mn.CutOptions
---@return mn.View
local function view_for(pool, options)
  local view = pool.view or fail("%s is a table of features, so it has no images to cut", pool.path)
  if view:text() == viewing.scales_of(view):text() then
    local propose = require "meniscus.viewing.propose"
    view = view:with((propose(pool, view, { count = PROPOSAL_IMAGES, polarity = options.polarity })))
  end
  return view:with { polarity = options.polarity, threshold = options.threshold, silhouette = false, follow = false }
end

---The start of the names of a parent's crops. It leads into no subfolder, since that would be taken for a class.
---@param name string
---@param taken table<string, boolean>
---@return string
local function stem_of(name, taken)
  local plain = name:gsub("%.%w+$", ""):gsub("%.%w+#", "#"):gsub("[/#]", "_")
  plain = #plain > LONGEST_STEM and plain:sub(-LONGEST_STEM):gsub("^[\128-\191.]+", "") or plain
  local stem, tries = plain, 1
  while taken[stem:lower()] do
    tries = tries + 1
    stem = ("%s-%d"):format(plain, tries)
  end
  taken[stem:lower()] = true
  return stem
end

---Lists the objects by parent, in the order of the parents' names. Copies of a parent share its crops.
---@param pool mn.Pool
---@param counts mn.Tensor by item
---@param measures mn.Measures in the order of the items
---@return mn.Cut
---@return { [1]: string, [2]: string }[] moves from each crop's first name to its last
---@return mn.Indices items of the parents
local function arrange(pool, counts, measures)
  local ids, parents, items = pool:ids(), pool:listing()
  local cut = { parents = parents, counts = counts:take(items), files = {}, measures = {} }
  local starts, stems, taken, moves, rows, parent_of = { 0 }, {}, {}, {}, {}, {}
  for item = 1, #pool do
    starts[item + 1] = starts[item] + math.tointeger(counts[item])
  end
  for parent, item in ipairs(items) do
    local first_copy = not stems[item]
    stems[item] = stems[item] or stem_of(cut.parents[parent], taken)
    for number = 1, starts[item + 1] - starts[item] do
      local row, file = #rows + 1, ("%s_%03d.png"):format(stems[item], number)
      rows[row], parent_of[row], cut.files[row] = starts[item] + number, parent, file
      moves[#moves + 1] = first_copy and { ("%s_%d.png"):format(ids[item], number), file } or nil
    end
  end
  cut.parent_of = indices(parent_of)
  for name, values in pairs(measures) do
    cut.measures[name] = values:take(rows)
  end
  return setmetatable(cut, Cut), moves, items
end

---A hidden folder for the new crops, so that a failure leaves the old ones alone.
---@param out string
---@return { path: string }
local function stage(out)
  local path = out .. "/.cutting"
  local function clear()
    for name in lfs.dir(folders.make(path)) do
      local _ = name:find("%.png") and os.remove(path .. "/" .. name)
    end
  end
  clear()
  return setmetatable({ path = path }, {
    __close = function()
      clear()
      lfs.rmdir(path)
      lfs.rmdir(out) -- only if nothing was put there
    end,
  })
end

---@param pool mn.Pool
---@param parents string[]
---@param items mn.Indices of the parents
---@param earlier table[] the objects of the cut that this one would replace
---@return table<string, string>? ids of the parents, by name; nothing if that cut had none of them
local function identify(pool, parents, items, earlier)
  local ids, present, related = {}, {}, not earlier[1]
  for parent, id in ipairs(pool:ids(items)) do
    ids[parents[parent]], present[id] = id, true
  end
  for _, object in ipairs(earlier) do
    related = related or present[object.parent_id]
  end
  return related and ids or nil
end

---@param cut mn.Cut
local function report_empty(cut)
  local empty = cut.counts:eq(0):nonzero()
  if #empty > 0 then
    local names = table.concat(empty:slice(1, math.min(#empty, MOST_NAMED)):lookup(cut.parents), ", ")
    notify("no object in %s: %s%s", text.count(#empty, "image"), names, #empty > MOST_NAMED and ", ..." or "")
  end
end

---Saves a crop of each object in some images, as a pool, with `objects.csv` and `parents.csv` to measure them.
---The objects are those of the images' view, or else of the view that would be proposed for them.
---```lua
---mn.droplets.write("frames", { count = 4 })
---local cut = mn.cut("frames", { out = "drops", um_per_px = 1.5 })
---print(cut, cut.measures.diameter:max() * 1.5)
---```
---@param source string a folder, or one image
---@param options mn.CutOptions
---@return mn.Cut
local function cut_images(source, options)
  options = option.check(options, { "out", "um_per_px", "polarity", "threshold", "least_area", "margin", "project" })
  local out, um_per_px = options.out, options.um_per_px
  if type(source) ~= "string" or type(out) ~= "string" then
    fail('cutting takes the path of the images and a folder for the crops, as in mn.cut("frames", { out = "drops" })')
  elseif um_per_px ~= nil and not (type(um_per_px) == "number" and um_per_px > 0) then
    fail("the micrometres per pixel must be a number above 0, not %s", tostring(um_per_px))
  end
  local least_area = option.count("the least area", options.least_area or 1)
  local margin = option.count("the margin", options.margin or 4, 0)
  local earlier, pool = folder.claim(out), settings.peek(source, { project = options.project })
  if files.resolve(out) == files.resolve(source) then
    fail("the crops of %s need a folder of their own", source)
  end
  -- The project in the folder of an earlier cut is that of its crops, so only the folders above it matter.
  keep_apart(folder.holds_crops(out) and files.resolve(out):match("^.*/") or out, source)
  local staged <close> = stage(out)

  local view = view_for(pool, options)
  local parents, measures = pool.native:cut(view, staged.path, least_area, margin, um_per_px or 0)
  pool:report_problems()
  local cut, moves, items = arrange(pool, parents:slice(2, 1, 1):reshape(-1), measures)
  if not moves[1] then
    fail("no object was found in %s. Try --polarity, a lower --threshold, or look with: meniscus view %s --silhouette",
      source, text.shell_word(source))
  end
  cut.out = out
  local ids = identify(pool, cut.parents, items, earlier)
    or fail("%s holds the crops of other images; choose another folder, or delete it. Nothing was changed.", out)
  report_empty(cut)

  -- In this order, whenever it stops, the tables list every crop in the folder.
  local held = labels.take(out, earlier)
  local objects_table, parents_table = write_tables(cut, parents:slice(2, 2, 2):reshape(-1):take(items), um_per_px)
  for _, object in ipairs(earlier) do
    os.remove(out .. "/" .. object.file)
  end
  files.save(out .. "/" .. folder.OBJECTS, objects_table)
  files.save(out .. "/" .. folder.PARENTS, parents_table)
  local record = { source = files.resolve(source), view = view:text(), least_area = least_area, ids = ids }
  record.unit = um_per_px and "micrometres" or "pixels"
  files.save(out .. "/" .. folder.RECORD, json.encode(record))
  for _, move in ipairs(moves) do
    assert(os.rename(staged.path .. "/" .. move[1], out .. "/" .. move[2]))
  end
  if held[1] then
    local kept = labels.restore(out, held, folder.read(out).objects)
    notify("%d of %s went to the new crops%s", kept, text.count(#held, "label"),
      kept < #held and "; the rest stay in the project, in case their objects return" or "")
  end
  return cut
end

return cut_images
