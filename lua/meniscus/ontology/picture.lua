local fail = require "meniscus.fail"
local mn = require "meniscus"
local text = require "meniscus.text"

---The class-by-attribute matrix, for the eye: classes across, and attributes down in the order of their names.
local picture = {}

local MOST = 60

---The first classes, and the attributes that most of them have. Numbers are scaled down to 1 at most.
---@return { classes: string[], attributes: string[], shades: number[][], note: string }?
local function excerpt(ontology, options)
  local all = options.classes or ontology:leaves()
  local classes = table.move(all, 1, math.min(#all, MOST), 1, {})
  local matrix = ontology:matrix { classes = classes, relations = options.relations }
  if not matrix.attributes[1] then
    return nil
  end
  local sizes = matrix.values:abs()
  local shades = sizes / sizes:max(1):clamp(1, math.huge)
  local chosen = select(2, shades:sum(1):top(math.min(#matrix.attributes, MOST))):totable()
  table.sort(chosen, function(a, b)
    return matrix.attributes[a] < matrix.attributes[b] or matrix.attributes[a] == matrix.attributes[b] and a < b
  end)
  local shown, by_attribute = { classes = classes, attributes = {}, shades = {} }, shades:transpose()
  for index, column in ipairs(chosen) do
    shown.attributes[index], shown.shades[index] = matrix.attributes[column], by_attribute[column]:totable()
  end
  shown.note = ("%s%s by %s%s"):format(#all > MOST and MOST .. " of " or "", text.count(#all, "class"),
    #matrix.attributes > MOST and MOST .. " of " or "", text.count(#matrix.attributes, "attribute"))
  return shown
end

---@param ontology mn.Ontology
---@param options mn.MatrixOptions
---@return mn.Figure
function picture.figure(ontology, options)
  local shown = excerpt(ontology, options) or fail("these classes have no attributes to draw")
  local labels = {}
  for index, class in ipairs(shown.classes) do
    labels[index] = ontology:label(class)
  end
  return mn.plot.heat_map(shown.shades,
    { rows = shown.attributes, columns = labels, range = { 0, 1 }, title = shown.note })
end

---In characters, under the classes' numbers.
---@param ontology mn.Ontology
---@param options mn.MatrixOptions
---@return string? picture nothing if there are no attributes
function picture.characters(ontology, options)
  local shown = excerpt(ontology, options)
  if not shown then
    return nil
  end
  local tens, units = {}, {}
  for index = 1, #shown.classes do
    tens[index], units[index] = index < 10 and " " or index // 10, index % 10
  end
  local rows = { { table.concat(units, " ") } }
  if #tens >= 10 then
    table.insert(rows, 1, { table.concat(tens, " ") })
  end
  for index, shades in ipairs(shown.shades) do
    local marks = {}
    for column, shade in ipairs(shades) do
      marks[column] = shade == 0 and "·" or shade < 0.75 and "○" or "●"
    end
    rows[#rows + 1] = { table.concat(marks, " "), shown.attributes[index] }
  end
  return ("Matrix of %s (● has it, ○ may have it, or has less of it)\n%s"):format(shown.note, text.columns(rows, "l"))
end

return picture
