-- Round numbers along an axis, and how to write them.
local ticks = {}

---@class mn.plot.Tick
---@field value number
---@field label? string a minor tick has none
---@field lines? string[] the label, as an axis lays it out

local SUPERSCRIPTS = {
  ["-"] = "⁻", ["0"] = "⁰", ["1"] = "¹", ["2"] = "²", ["3"] = "³", ["4"] = "⁴",
  ["5"] = "⁵", ["6"] = "⁶", ["7"] = "⁷", ["8"] = "⁸", ["9"] = "⁹",
}

-- The slack keeps 0.001 in its own decade, whichever way its logarithm rounds.
local function decade(value)
  return math.floor(math.log(math.abs(value), 10) + 1e-9)
end

local function power_of_ten(exponent)
  return "10" .. tostring(exponent):gsub(".", SUPERSCRIPTS)
end

local function fixed(value, decimals)
  local digits = ("%." .. math.max(decimals, 0) .. "f"):format(math.abs(value))
  return (value < 0 and digits:find("[1-9]") and "−" or "") .. digits
end

---Writes one of a set of numbers that share a notation, so that they can be compared at a glance.
---@param value number
---@param precision number the smallest difference that must show
---@param largest number the largest magnitude in the set
---@return string
function ticks.label(value, precision, largest)
  local first, last = decade(math.max(largest, precision)), decade(precision)
  if first >= -4 and (first < 6 or last < 3) then
    return fixed(value, -last)
  end
  return value == 0 and "0" or fixed(value / 10.0 ^ first, first - last) .. "×" .. power_of_ten(first)
end

---The least of 1, 2 or 5 times a power of ten that is not under `least`.
---@param least number
---@return number
function ticks.step(least)
  local unit = 10.0 ^ decade(least)
  local multiple = least / unit - 1e-9
  return unit * (multiple <= 1 and 1 or multiple <= 2 and 2 or multiple <= 5 and 5 or 10)
end

---Multiples of a round step, which cuts the range into at most `parts` parts.
---@param low number
---@param high number
---@param parts number
---@param whole? boolean whether to keep to whole numbers
---@return mn.plot.Tick[]
function ticks.linear(low, high, parts, whole)
  local step = ticks.step(math.max((high - low) / parts, whole and 1 or 0))
  local first, last = math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6)
  local list, largest = {}, math.max(math.abs(first), math.abs(last)) * step
  for i = first, last do
    list[#list + 1] = { value = i * step, label = ticks.label(i * step, step, largest) }
  end
  return list
end

---Powers of ten with minor ticks between them; 2 and 5 are labelled too where there is room.
---@param low number above 0
---@param high number
---@param parts number
---@return mn.plot.Tick[]
function ticks.logarithmic(low, high, parts)
  local decades = math.log(high, 10) - math.log(low, 10)
  if decades < 1 then
    return ticks.linear(low, high, parts / 2)
  end
  local stride = math.floor(ticks.step(math.max(decades / parts, 1)))
  local detailed, plain = decades < 2.5 and decades * 3 <= parts, low > 1e-4 and high < 1e5
  local list = {}
  for exponent = decade(low), decade(high) do
    for digit = 1, stride == 1 and 9 or 1 do
      local value = digit * 10.0 ^ exponent
      local labelled = digit == 1 and exponent % stride == 0 or detailed and (digit == 2 or digit == 5)
      if value >= low * (1 - 1e-9) and value <= high * (1 + 1e-9) and (labelled or stride <= 5) then
        local label = plain and fixed(value, -exponent) or (digit > 1 and digit .. "×" or "") .. power_of_ten(exponent)
        list[#list + 1] = { value = value, label = labelled and label or nil }
      end
    end
  end
  return list
end

return ticks
