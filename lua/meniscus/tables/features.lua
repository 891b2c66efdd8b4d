local Sheet = require "meniscus.tables.sheet"
local fail = require "meniscus.fail"
local notify = require "meniscus.notify"
local text = require "meniscus.text"

---A table of features, as it was read.
---@class mn.FeatureTable
---@field rows? mn.Tensor in the order of the file, unless they are left in `file`
---@field file? string a `.npy` file of the rows
---@field within? mn.Indices for a part, its rows in that file
---@field place? string where the cache keeps what was found in it
---@field width? integer
---@field digests? string each row's hash
---@field columns? string[] the features' headings
---@field names? string[] the `file` column
---@field labels? string[] the `label` column
---@field groups? string[] the `group` column
---@field line_of? fun(row: integer): integer the line of the file that a row came from

-- The decimal marks that go with each delimiter, the usual one first.
local MARKS = { [","] = ".", [";"] = ",.", ["\t"] = ".," }
local NOT_FEATURES = { ["unnamed: 0"] = true, id = true, index = true, class = true, target = true }
local SUMMARIES = { total = true, totals = true, sum = true, mean = true, average = true }

---@param cell string
---@return boolean
local function is_number(cell)
  local word = cell:lower():gsub("^[+-]", "")
  return tonumber((cell:gsub(",", "."))) ~= nil or word == "nan" or word == "inf"
end

---@param cells string[]
---@return integer count of those that are numbers, or stand for a missing one
local function count_numbers(cells)
  local numbers = 0
  for _, cell in ipairs(cells) do
    numbers = numbers + ((is_number(cell) or Sheet.is_gap(cell)) and 1 or 0)
  end
  return numbers
end

---Whole numbers that rise from each column to the next, after at most one other cell: pandas' 0, 1, 2, or wavelengths.
---@param cells string[]
---@return boolean
local function rises(cells)
  local last = -1
  for column, cell in ipairs(cells) do
    local number = cell:find("^%d+$") and tonumber(cell)
    if column > 1 and not (number and number > last) then
      return false
    end
    last = number or last
  end
  return #cells > 3
end

---@param sheet mn.Sheet
---@param row integer
---@return boolean
local function is_numbered_header(sheet, row)
  for below = row + 1, math.min(row + 3, #sheet.cells) do
    if rises((sheet.cells:row(below))) then
      return false
    end
  end
  return row < #sheet.cells and rises((sheet.cells:row(row)))
end

---@param sheet mn.Sheet
---@param numbered boolean whether headings may be numbers
---@return integer row 0 if there is no header
local function find_header(sheet, numbered)
  local widest, width, last_width = 0, 0, #sheet.cells > 0 and #sheet.cells:row(#sheet.cells) or 0
  local in_words = false -- whether the widest row so far has no number
  for row = 1, math.min(#sheet.cells, Sheet.TOP_ROWS) do
    local cells = sheet.cells:row(row)
    local numbers = count_numbers(cells)
    local is_data = numbers > 0 and (numbers == #cells or #cells > 2 and numbers >= #cells - 2)
    if #cells > 1 and (sheet:column_of(row, "file") or sheet:column_of(row, "label")) then
      return row
    elseif numbered and #cells > width and is_numbered_header(sheet, row) then
      notify("%s is taken as headings, since its numbers rise", sheet:place(row))
      return row
    elseif is_data and #cells == width then
      if not in_words then
        notify("%s is taken as headings, though it holds a number", sheet:place(widest))
      end
      return widest
    elseif is_data and #cells > width and #cells >= last_width then
      return row == 1 and 0
        or fail("%s has %d cells, and needs a heading for each in the line above", sheet:place(row), #cells)
    elseif #cells > width or #cells == width and (numbers == 0 or not in_words) then
      widest, width, in_words = row, #cells, numbers == 0
    end
  end
  return math.min(widest, 1)
end

---@param sheet mn.Sheet
---@param headings string[]
---@param row integer
---@param column integer
local function refuse_cell(sheet, headings, row, column)
  local cells, line = sheet.cells:row(row)
  local cell = cells[column] or ""
  local problem = column > #headings and "there are more cells than in the first row"
    or cell == "" and "the cell is empty"
    or is_number(cell) and ('the decimal mark of "%s" is unclear; use one mark, and none for thousands'):format(cell)
    or ('"%s" is not a plain number, such as -1250.5'):format(cell)
  fail("%s line %d, column %s: %s", sheet.name, line, headings[column] or column, problem)
end

---A column of notes, or an empty one.
---@param sheet mn.Sheet
---@param column integer
---@param first integer
---@return boolean
local function has_no_numbers(sheet, column, first)
  for _, cell in ipairs(sheet.cells:column(column, first)) do
    if is_number(cell) or cell:find("^%W*%d") and not cell:find("%a") then
      return false
    end
  end
  return true
end

---A spreadsheet's last line may sum up the others.
---@param read mn.FeatureTable
---@param sheet mn.Sheet
local function drop_summary(read, sheet)
  local last = #read.rows
  local name = read.names and read.names[last] or sheet.cells:row(#sheet.cells)[1]
  local is_class = read.labels and name == read.labels[last]
  if last > 1 and not is_class and SUMMARIES[text.key(name):gsub(":$", "")] then
    notify("%s sums up the others, so it is left out", sheet:place(#sheet.cells))
    read.rows = read.rows:slice(1, 1, -2)
    for _, column in ipairs { "names", "labels", "groups" } do
      table.remove(read[column] or {})
    end
  end
end

---Reads a CSV of numbers, with or without a header. Columns `file`, `label` and `group` are set aside, and so is a
---first column without a heading, which is how pandas and R write row numbers.
---@param path string
---@param as_pool? boolean sets aside columns that would give the class away, and takes rising numbers as headings
---@return mn.FeatureTable
local function read_features(path, as_pool)
  local sheet = Sheet.read(path)
  local header = find_header(sheet, as_pool or false)
  if header >= #sheet.cells then
    fail("%s has no rows of numbers", path)
  end
  local headings = sheet.cells:row(math.max(header, 1))
  local set_aside, numeric, columns, first_cells = {}, {}, {}, sheet.cells:row(header + 1)
  for column, heading in ipairs(headings) do
    headings[column] = header > 0 and Sheet.unescape(text.tidy(heading)) or tostring(column)
    local key = text.key(headings[column])
    if key == "file" or key == "label" or key == "group" then
      set_aside[key] = key == "file" and sheet:texts(column, header + 1) or sheet:categories(column, header + 1)
    elseif as_pool and NOT_FEATURES[key] then
      notify('the column "%s" of %s is not a feature, so it is left out; labels go under "label"', heading, path)
    elseif not is_number(first_cells[column] or "") and has_no_numbers(sheet, column, header + 1) then
      notify('the column "%s" of %s holds no numbers, so it is left out', headings[column], path)
    elseif key ~= "" or #numeric > 0 then
      numeric[#numeric + 1], columns[#columns + 1] = column, headings[column]
    end
  end
  if #numeric == 0 then
    fail("%s has no columns of numbers, with commas, semicolons or tabs between them", path)
  end
  local rows, row, column = sheet.cells:numbers(header + 1, numeric, #headings, MARKS[sheet.delimiter])
  local read = {
    rows = rows or refuse_cell(sheet, headings, row, column),
    columns = header > 0 and columns or nil,
    names = set_aside.file,
    labels = set_aside.label,
    groups = set_aside.group,
    line_of = function(index)
      return (select(2, sheet.cells:row(header + index)))
    end,
  }
  drop_summary(read, sheet)
  return read
end

return read_features
