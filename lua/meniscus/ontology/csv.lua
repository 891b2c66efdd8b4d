-- An ontology as a table: a row for each class, with a description or a column for each attribute.
local Draft = require "meniscus.ontology.draft"
local Sheet = require "meniscus.tables.sheet"
local check_marks = require "meniscus.tables.decimal_marks"
local fail = require "meniscus.fail"
local lists = require "meniscus.lists"
local lpeg = require "lpeg"
local native = require "meniscus.native.ontology"
local words = require "meniscus.ontology.words"

local CLASS_HEADINGS = { "class", "classname", "defect", "defectname", "name", "label" }
local ROLES = { desc = "description", sentence = "description", definition = "description", label = "label" }
for heading in pairs(lists.set "parent parents isa superclass subclassof") do
  ROLES[heading] = "parent"
end
local BLANKS = lists.set "- n/a #n/a nan"
BLANKS[""] = true

-- What a spreadsheet holds besides classes and attributes, by key.
local TOTALS = lists.set "total totals subtotal grandtotal sum"
local STATISTICS = lists.set "mean average median count"
local SERIALS = lists.set "id classid defectid index no no. nr nr. # unnamed:0"
local REMARKS = lists.set "note notes comment comments remark remarks"

---Takes in plurals and the usual misspellings of "description".
local function role_of(heading)
  local key = words.key(heading)
  return ROLES[key] or key:find("^d[ei]s?cri?p?t%a*ns?$") and "description" or nil
end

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
  return cell:lower() == "x" or words.amount(sheet.delimiter ~= "," and cell:gsub("(%d),", "%1.", 1) or cell)
end

---Empties the cells of a column that stand for a missing value.
local function clear_gaps(sheet, header, rows, column)
  local meant
  for _, row in ipairs(rows) do
    if Sheet.is_gap(row[column]) then
      meant = meant or sheet:categories(column, header + 1)
      row[column] = words.tidy(meant[row.place])
    end
  end
end

---Spells out Y and N. They are a yes and a no only where a column has nothing else, since Y may be an axis.
local function spell_answers(rows, column)
  local answers, any_no = { y = "yes", n = "no" }, false
  for _, row in ipairs(rows) do
    local cell = (row[column] or ""):lower()
    if not answers[cell] and not BLANKS[cell] then
      return
    end
    any_no = any_no or cell == "n"
  end
  for _, row in ipairs(any_no and rows or {}) do
    row[column] = answers[(row[column] or ""):lower()] or ""
  end
end

---Whether a column holds numbers. One that mostly does must do so throughout, so that no slip turns it into words.
local function is_numeric(sheet, rows, column, heading)
  local numbers, others, first = {}, 0, nil
  for _, row in ipairs(rows) do
    local cell = row[column] or ""
    if amount_of(cell, sheet) ~= nil then
      numbers[#numbers + 1] = { cell = cell, digits = cell, row = row.line }
    elseif cell:find("^[+-]?%d+,%d+$") then
      fail('%s line %d, column %d: write "%s" with a point if it is a number, or with a semicolon if it is two values',
        sheet.name, row.line, column, cell)
    elseif cell:find("^[+-]?%d%d?%d?[., ]%d%d%d[%d.,]*$") then
      fail('%s line %d, column %d: write "%s" without a thousands separator', sheet.name, row.line, column, cell)
    elseif not BLANKS[cell:lower()] then
      others, first = others + 1, first or row
    end
  end
  if first and #numbers > others then
    fail('%s line %d, column %d: "%s" is not a number, as the rest of "%s" is', sheet.name, first.line, column,
      first[column], heading)
  end
  local function place(line)
    return ("%s line %d"):format(sheet.name, line)
  end
  check_marks({ place = place, delimiter = sheet.delimiter }, heading, others == 0 and numbers or {})
  return others == 0
end

-- A cell of words: attributes with commas, semicolons or bars between them, and alternatives with "or".
local separator = lpeg.S ",;|"
local word = lpeg.C((1 - separator - " or ") ^ 1)
local CHOICES = lpeg.Ct((separator + " " + lpeg.Ct(word * (" or " * lpeg.P " " ^ 0 * word ^ -1) ^ 0)) ^ 0)

local function read_cell(draft, class, column, cell, sheet)
  if column.role == "description" or column.role == "label" then
    draft:add_text(class, column.role, cell)
  elseif column.numeric then
    draft:add_attribute(class, column.heading, amount_of(cell, sheet))
  else
    for _, alternatives in ipairs(CHOICES:match(cell)) do
      if column.role == "parent" and #alternatives == 1 then
        draft:add_parent(class, alternatives[1])
      else
        draft:add_attribute(class, column.role and words.IS_A or column.heading, alternatives)
      end
    end
  end
end

---With no heading for the classes they come first, unless that column numbers the rows and names follow it.
local function guess_class_column(sheet, header, headings)
  local first = header < #sheet.cells and tidy_row(sheet, header + 1) or {}
  local numbered = (headings[1] == "" or SERIALS[words.key(headings[1] or "")]) and (first[1] or ""):find("^%d+$")
  return numbered and headings[2] and not role_of(headings[2]) and amount_of(first[2] or "0", sheet) == nil and 2 or 1
end

---What a row is, if it is no class.
---@return string?
local function other_row(row, class_column, headings)
  local name = row[class_column] or ""
  local key, alone = words.key(name), #table.concat(row) == #(row[1] or "")
  if TOTALS[key:match("^(.-):?$")] then
    return "a total"
  elseif name:lower() == headings[class_column]:lower() and table.concat(row):lower() == table.concat(headings):lower()
  then
    return "the headings again"
  elseif alone and #headings > 1 and (row[1]:find("^[#*]+ ") or row[1]:find(": ") or row[1]:find(" .*%.$")) then
    return "a note"
  end
end

local function read_rows(draft, sheet, header, headings, class_column)
  local rows = {}
  for index = header + 1, #sheet.cells do
    local row, line = tidy_row(sheet, index)
    local other, name = other_row(row, class_column, headings), row[class_column] or ""
    if other then
      draft:warn("line %d is left out, as it reads as %s and not a class", line, other)
    elseif #row > #headings then
      fail("%s line %d, column %d: this cell has no heading; put quotes around a cell that holds a %q", sheet.name,
        line, #row, sheet.delimiter)
    elseif name == "" then
      fail("%s line %d, column %d: the class has no name", sheet.name, line, class_column)
    else
      if STATISTICS[name:lower()] then
        draft:warn('"%s" on line %d is taken for a class; delete the line if it sums up the others', name, line)
      end
      row.line, row.place, rows[#rows + 1] = line, index - header, row
      draft.ontology:add_class(name)
    end
  end
  return rows
end

---@param source mn.OntologySource
---@return mn.Ontology
return function(source)
  local sheet, draft = Sheet.parse(source.text, source.name, native.MOST_CLASSES), Draft.new(source.name)
  if #sheet.cells == 0 then
    return draft.ontology
  end
  local header, headed = find_header(sheet)
  if #sheet.cells - header > native.MOST_CLASSES then
    fail("%s is over the limit of %d rows for an ontology", sheet.name, native.MOST_CLASSES)
  end
  local headings, header_line = tidy_row(sheet, header)
  local class_column = headed or guess_class_column(sheet, header, headings)
  local rows = read_rows(draft, sheet, header, headings, class_column)

  local columns, seen, surely_headings = {}, {}, headed ~= nil
  for index, heading in ipairs(headings) do
    local key = words.key(heading)
    if index ~= class_column and (heading == "" or TOTALS[key] or SERIALS[key] or REMARKS[key]) then
      draft:warn('column %d, "%s", is left out; give it another heading if it describes the classes', index, heading)
    elseif index ~= class_column then
      local role = role_of(heading)
      clear_gaps(sheet, header, rows, index)
      spell_answers(rows, index)
      local numeric = not role and is_numeric(sheet, rows, index, heading)
      local is_data = not headed
        and (numeric and words.amount(heading) ~= nil or not numeric and heading:find(" .+ .+ "))
      if seen[key] or is_data then
        fail('%s line %d, column %d: "%s" %s; the first row must name the columns, as in class,description',
          sheet.name, header_line, index, heading, is_data and "is no heading" or "comes twice")
      end
      columns[#columns + 1], seen[key] = { index = index, heading = heading, role = role, numeric = numeric }, true
      surely_headings = surely_headings or class_column == 1 and (role ~= nil or numeric)
    end
  end
  if not surely_headings then
    draft:warn('line %d is taken for the headings, with the classes under "%s"; if that is right, call it "class"',
      header_line, headings[class_column])
  end

  for _, row in ipairs(rows) do
    for _, column in ipairs(columns) do
      local cell = row[column.index] or ""
      if #cell > 4 or not BLANKS[cell:lower()] then
        local problem = Draft.attempt(read_cell, draft, row[class_column], column, cell, sheet)
        if problem then
          fail("%s line %d, column %d: %s", sheet.name, row.line, column.index, problem)
        end
      end
    end
  end
  return draft.ontology
end
