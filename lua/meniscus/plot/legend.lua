-- Legends. They stand beside or under the plot, so they never cover data.
local style = require "meniscus.plot.style"
local text = require "meniscus.plot.text"

---@class mn.plot.Entry
---@field name any
---@field draw fun(canvas: mn.host.Canvas, x: number, y: number) its sample, centred on a point

local FONT, SAMPLE, GAP, LEADING = style.SMALL, 26, 6, 4

local function arranged(entries, columns, most_rows, name_width, most_lines)
  local cells, rows = {}, math.min(math.ceil(#entries / columns), most_rows)
  local shown = #entries > rows * columns and rows * columns - 1 or #entries
  local legend, x, y, all_whole = { width = 0, height = 0 }, 0, 0, true
  for i = 1, math.min(#entries, rows * columns) do
    local entry = i <= shown and entries[i] or { name = ("and %d more"):format(#entries - shown) }
    if i > 1 and (i - 1) % rows == 0 then
      x, y = legend.width + 2 * GAP, 0
    end
    local lines, whole = text.wrap(entry.name, FONT, name_width, most_lines)
    local height = math.max(text.height(lines, FONT), FONT.size) + LEADING
    cells[i], all_whole = { x = x, y = y + height / 2, lines = lines, sample = entry.draw }, all_whole and whole
    y = y + height
    legend.width = math.max(legend.width, x + SAMPLE + GAP + text.width(lines, FONT))
    legend.height = math.max(legend.height, y)
  end
  function legend.draw(canvas, left, top)
    for _, cell in ipairs(cells) do
      if cell.sample then
        cell.sample(canvas, left + cell.x + SAMPLE / 2, top + cell.y)
      end
      text.draw(canvas, cell.lines, FONT, left + cell.x + SAMPLE + GAP, top + cell.y, 0)
    end
  end
  return legend, all_whole
end

---Arranges entries in one column beside the plot if they fit there whole, or else in columns under it.
---@param entries mn.plot.Entry[]
---@param width number of the figure
---@param beside number the height that there is beside the plot
---@param under number the height that it may take under the plot
---@return { width: number, height: number, under: boolean?, draw: fun(canvas: mn.host.Canvas, x: number, y: number) }
return function(entries, width, beside, under)
  local row = text.height({ "" }, FONT) + LEADING
  if #entries * row <= beside then
    local legend, whole = arranged(entries, 1, #entries, width * 0.3 - SAMPLE - GAP, 2)
    if whole and legend.height <= beside or #entries == 0 then
      return legend
    end
  end
  local room, legend = width - 2 * style.MARGIN, nil
  for columns = math.min(#entries, math.ceil(room / 70)), 1, -1 do
    legend = arranged(entries, columns, math.max(math.floor(under / row), 1), room - SAMPLE - GAP, 1)
    if legend.width <= room then
      break
    end
  end
  legend.under = true
  return legend
end
