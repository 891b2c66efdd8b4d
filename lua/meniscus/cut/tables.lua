---The two tables that come with a folder of crops.
local csv = require "meniscus.host.csv"
local tables = require "meniscus.tables"
local tensor = require "meniscus.tensor"

local DIGITS = 7

---A satellite has under half the volume of the largest object in its image, so under this share of its diameter.
local SATELLITE = 0.5 ^ (1 / 3)

---@param columns { [1]: string, [2]: string[]|mn.Tensor }[]
---@return string
local function format(columns)
  local headings, values = {}, {}
  for index, column in ipairs(columns) do
    headings[index], values[index] = column[1], column[2]
  end
  return tables.line(headings) .. (#values[1] > 0 and csv.format(DIGITS, table.unpack(values)) or "")
end

---@param cut mn.Cut
---@param searched mn.Tensor each parent's area
---@param um_per_px? number
---@return string objects
---@return string parents
local function write_tables(cut, searched, um_per_px)
  local unit, scale, measures = um_per_px and "_um" or "_px", um_per_px or 1, cut.measures
  local objects = {
    { "file", cut.files },
    { "parent", cut.parent_of:lookup(cut.parents) },
    { "x", measures.x },
    { "y", measures.y },
    { "area_px", measures.area },
    { "feret" .. unit, measures.feret * scale },
    { "diameter" .. unit, measures.diameter * scale },
    { "elongation", measures.elongation },
    { "roundness", measures.roundness },
    { "solidity", measures.solidity },
    { "touches_edge", measures.touches_edge },
  }
  if um_per_px then
    table.insert(objects, 6, { "area_um2", measures.area * scale ^ 2 })
  end

  local satellites, largest, areas, first = tensor.zeros(#searched), tensor.zeros(#searched), tensor.zeros(#searched), 1
  for _, parent in ipairs(cut.counts:nonzero()) do
    local last = first + math.tointeger(cut.counts[parent]) - 1
    local diameters = measures.diameter:slice(1, first, last)
    largest[parent], areas[parent] = diameters:max(), measures.area:slice(1, first, last):sum()
    satellites[parent], first = diameters:lt(SATELLITE * largest[parent]):sum(), last + 1
  end
  return format(objects), format {
    { "parent", cut.parents },
    { "objects", cut.counts },
    { "satellites", satellites },
    { "largest_diameter" .. unit, largest * scale },
    { "area_fraction", areas / searched:maximum(1) },
    { "searched_px", searched },
  }
end

return write_tables
