---@meta meniscus.host.csv

---CSV at the level of cells. `meniscus.tables` makes sense of them.
---@class mn.host.csv
local csv = {}

---Splits text into rows, leaving out the empty ones.
---@param text string
---@param delimiter string
---@param most_rows? integer stops after so many
---@return mn.host.Cells
---@return integer? line where a misplaced quote ended the parse
function csv.parse(text, delimiter, most_rows) end

---Lines of CSV. Text that a spreadsheet would run as a formula gets an apostrophe in front.
---@param digits integer significant digits; 9 keep a float exact
---@param ... string[]|mn.Tensor a column each; a matrix gives several
---@return string
function csv.format(digits, ...) end

---@class mn.host.Cells
---@operator len: integer
local Cells = {}

---@param row integer
---@return string[] cells up to the last that holds something
---@return integer line
function Cells:row(row) end

---@param column integer
---@param first integer the row to start at
---@return string[]
function Cells:column(column, first) end

---Whether a cell holds something, and was written in quotes.
---@param row integer
---@param column integer
---@return boolean
function Cells:is_quoted(row, column) end

---Reads columns as numbers, or says where that fails.
---@param first integer the row to start at
---@param columns integer[] ascending
---@param width integer the most cells that a row may have
---@param marks string the decimal marks allowed; the second fails if it might everywhere mark thousands
---@return mn.Tensor?
---@return integer row
---@return integer column
function Cells:numbers(first, columns, width, marks) end

return csv
