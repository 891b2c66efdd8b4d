-- An ontology as a table: a row for each class, with a description or a column for each attribute.
local Ontology = require "meniscus.ontology.ontology"
local Sheet = require "meniscus.tables.sheet"
local fail = require "meniscus.fail"
local lpeg = require "lpeg"
local words = require "meniscus.ontology.words"

local CLASS_HEADINGS = { "class", "classname", "defect", "name", "label" }
local ROLES = { description = "description", sentence = "description", definition = "description", label = "label" }
for _, heading in ipairs { "parent", "parents", "isa", "superclass", "subclassof" } do
  ROLES[heading] = "parent"
end
local BLANKS = { [""] = true, ["-"] = true, ["n/a"] = true, ["#n/a"] = true, nan = true }

local function tidy_row(sheet, row)
  local cells, line = sheet.cells:row(row)
  for column, cell in ipairs(cells) do
    cells[column] = words.tidy(cell:find("^'") and Sheet.unescape(cell) or cell)
  end
  return cells, line
end

---The first row that has a heading for the classes, or else the first that is as wide as any, below the titles.
---@return integer row
---@return integer? column of the classes, if a heading says so
local function find_header(sheet)
  local widest, most = 1, 0
  for row = 1, math.min(#sheet.cells, Sheet.TOP_ROWS) do
    local cells, columns = tidy_row(sheet, row), {}
    for column, cell in ipairs(cells) do
      columns[words.key(cell)] = column
    end
    for _, heading in ipairs(CLASS_HEADINGS) do
      if columns[heading] and (#cells >= most and #cells > 1 or row == 1 and heading == "class") then
        return row, columns[heading]
      end
    end
    if #cells > most then
      widest, most = row, #cells
    end
  end
  return widest
end

---A cell's number, or its yes or no.
local function amount_of(cell, sheet)
  return cell:lower() == "x" or words.amount(sheet.delimiter ~= "," and cell:gsub("^([+-]?%d+),", "%1.") or cell)
end

---Whether a column holds numbers. One that mostly does must do so throughout, so that no slip turns it into words.
local function is_numeric(sheet, rows, column, heading)
  local numbers, others, first = 0, 0, nil
  for _, row in ipairs(rows) do
    local cell = row[column] or ""
    if amount_of(cell, sheet) ~= nil then
      numbers = numbers + 1
    elseif not BLANKS[cell:lower()] then
      others, first = others + 1, first or row
    end
  end
  if first and numbers > others then
    fail('%s line %d, column %d: "%s" is not a number, as the rest of "%s" is', sheet.name, first.line, column,
      first[column], heading)
  end
  return others == 0
end

-- A cell of words: attributes with commas, semicolons or bars between them, and alternatives with "or".
local separator = lpeg.S ",;|"
local word = lpeg.C((1 - separator - " or ") ^ 1)
local CHOICES = lpeg.Ct((separator + " " + lpeg.Ct(word * (" or " * lpeg.P " " ^ 0 * word ^ -1) ^ 0)) ^ 0)

local function read_cell(ontology, class, column, cell, sheet)
  if column.role == "description" or column.role == "label" then
    local before = column.role == "description" and ontology:description(class)
    ontology:add_class(class, { [column.role] = before and before ~= cell and before .. " " .. cell or cell })
  elseif column.numeric then
    ontology:add_attribute(class, column.heading, amount_of(cell, sheet))
  else
    for _, alternatives in ipairs(CHOICES:match(cell)) do
      if column.role == "parent" and #alternatives == 1 then
        ontology:add_parent(class, alternatives[1])
      else
        ontology:add_attribute(class, column.role and words.IS_A or column.heading, alternatives)
      end
    end
  end
end

---@param source mn.OntologySource
---@return mn.Ontology
return function(source)
  local sheet, ontology, rows = Sheet.parse(source.text, source.name), Ontology.new(), {}
  if #sheet.cells == 0 then
    return ontology
  end
  local header, headed = find_header(sheet)
  local class_column = headed or 1
  local headings, header_line = tidy_row(sheet, header)
  for index = header + 1, #sheet.cells do
    local row, line = tidy_row(sheet, index)
    if #row > #headings then
      fail("%s line %d, column %d: this cell has no heading; put quotes around a cell that holds a %q", sheet.name,
        line, #row, sheet.delimiter)
    elseif (row[class_column] or "") == "" then
      fail("%s line %d, column %d: the class has no name", sheet.name, line, class_column)
    end
    row.line, rows[#rows + 1] = line, row
    ontology:add_class(row[class_column])
  end

  local columns, seen = {}, {}
  for index, heading in ipairs(headings) do
    local key = words.key(heading)
    if index ~= class_column and heading ~= "" then
      local role = ROLES[key]
      local numeric = not role and is_numeric(sheet, rows, index, heading)
      local is_data = not headed
        and (numeric and words.amount(heading) ~= nil or not numeric and heading:find(" .+ .+ "))
      if seen[key] or is_data then
        fail('%s line %d, column %d: "%s" %s; the first row must name the columns, as in class,description',
          sheet.name, header_line, index, heading, is_data and "is no heading" or "comes twice")
      end
      columns[#columns + 1], seen[key] = { index = index, heading = heading, role = role, numeric = numeric }, true
    end
  end
  for _, row in ipairs(rows) do
    for _, column in ipairs(columns) do
      local cell = row[column.index] or ""
      if #cell > 4 or not BLANKS[cell:lower()] then
        read_cell(ontology, row[class_column], column, cell, sheet)
      end
    end
  end
  return ontology
end
