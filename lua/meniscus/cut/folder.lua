---A folder of crops: what `mn.cut` keeps there beside them, and how it is read back.
local Sheet = require "meniscus.tables.sheet"
local fail = require "meniscus.fail"
local json = require "meniscus.host.json"
local lfs = require "lfs"

local folder = {}

folder.OBJECTS, folder.PARENTS, folder.RECORD = "objects.csv", "parents.csv", ".cut.json"

---@param path string
---@return boolean
function folder.holds_crops(path)
  return lfs.attributes(path .. "/" .. folder.RECORD, "mode") == "file"
end

---@param path string a folder of crops
---@return table
local function read_record(path)
  local file <close> = assert(io.open(path .. "/" .. folder.RECORD))
  return json.decode(file:read("a"))
end

---What the sizes of a folder's images are in, if they are crops.
---@param path string
---@return "pixels"|"micrometres"|nil
function folder.unit(path)
  return folder.holds_crops(path) and read_record(path).unit or nil
end

---Reads some columns of one of our tables, which a spreadsheet may have saved since.
---@param path string
---@param headings string[] the first ones, up to "parent", are text
---@return table[] rows
local function read_rows(path, headings)
  local sheet, rows = Sheet.read(path), {}
  local numeric = false
  for _, heading in ipairs(headings) do
    local column = sheet:column_of(1, heading) or fail('%s lacks the column "%s"; cut the images again', path, heading)
    for index, cell in ipairs(sheet.cells:column(column, 2)) do
      rows[index] = rows[index] or {}
      rows[index][heading:match("^%a+")] = not numeric and Sheet.unescape(cell)
        or tonumber((cell:gsub(",", ".")))
        or fail('%s: "%s" in the column "%s" is not a number', path, cell, heading)
    end
    numeric = numeric or heading == "parent"
  end
  return rows
end

---@class mn.CutRecord
---@field source string the parents' folder
---@field view string
---@field least_area integer
---@field ids table<string, string> each parent's content, by its name
---@field objects { file: string, parent: string, parent_id: string, x: number, y: number, area: number }[] in pixels
---@field parents { parent: string, searched: number }[]

---@param path string
---@return mn.CutRecord
function folder.read(path)
  if type(path) ~= "string" or not folder.holds_crops(path) then
    fail("%s was not made by meniscus cut, so its images have no parents", tostring(path))
  end
  local record = read_record(path)
  record.objects = read_rows(path .. "/" .. folder.OBJECTS, { "file", "parent", "x", "y", "area_px" })
  for _, object in ipairs(record.objects) do
    object.parent_id = record.ids[object.parent] or fail("%s: no %s was cut", folder.OBJECTS, object.parent)
  end
  record.parents = read_rows(path .. "/" .. folder.PARENTS, { "parent", "searched_px" })
  return record
end

---The crops that an earlier cut left. Fails if the folder holds anything else that is not hidden.
---@param path string
---@return table[] objects
function folder.claim(path)
  local mode = lfs.attributes(path, "mode")
  if not mode then
    return {}
  elseif mode ~= "directory" then
    fail("%s is a file; crops need a folder of their own", path)
  end
  local earlier = folder.holds_crops(path) and folder.read(path).objects
  local ours, foreign, present = { [folder.OBJECTS] = earlier, [folder.PARENTS] = earlier }, {}, {}
  for _, object in ipairs(earlier or {}) do
    ours[object.file] = true
  end
  for name in lfs.dir(path) do
    present[name] = true
    foreign[#foreign + 1] = not ours[name] and name:sub(1, 1) ~= "." and name or nil
  end
  table.sort(foreign)
  if foreign[1] then
    fail("%s holds %s, which is not from meniscus cut; choose another folder. Nothing was changed.", path, foreign[1])
  end
  local crops = {}
  for _, object in ipairs(earlier or {}) do
    crops[#crops + 1] = present[object.file] and object or nil
  end
  return crops
end

return folder
