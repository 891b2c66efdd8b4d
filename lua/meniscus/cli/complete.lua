---Completes a command line for the shells. It asks the commands' own parsers, so it is never out of date.
local scripts = require "meniscus.scripts"
local usage = require "meniscus.cli.usage"

-- The folder of built-in scripts for an option, by its name, or for an argument, by its placeholder.
local SCRIPT_FOLDERS = {
  ["--operator"] = "operators",
  ["--reward"] = "rewards",
  ["--state"] = "states",
  ["--strategy"] = "strategies",
  STUDY = "studies",
}

---@param element any an argparse option or argument
---@return string[]
local function values_of(element)
  local folder = SCRIPT_FOLDERS[element._name] or SCRIPT_FOLDERS[element._argname]
  if folder then
    return scripts.names(folder)
  elseif element._name == "--encoder" then
    return require "meniscus.encoder".NAMES
  elseif element._argname == "TOPIC" then
    return usage.NAMES
  end
  return element._choices or {}
end

---@param elements any[]
---@param name string
---@return any?
local function named(elements, name)
  for _, element in ipairs(elements) do
    if element._name == name then
      return element
    end
  end
  return nil
end

---Follows the words between the command's name and the last one.
---@param words string[]
---@return any parser of the command, or of its action
---@return any? option that still waits for a value
---@return any? argument that comes next
local function follow(words)
  local parser, option, owed, position = usage.parser(words[1]), nil, 0, 1
  for index = 2, #words - 1 do
    local word = words[index]
    if owed > 0 then
      owed = owed - 1
    elseif word:find("^%-.") then
      option = named(parser._options, word)
      owed = option and option._minargs or 0
    elseif named(parser._commands, word) then
      parser = named(parser._commands, word)
    else
      position = position + 1
    end
  end
  return parser, owed > 0 and option or nil, parser._arguments[position]
end

---@param words string[] those after the program's name, ending with the one at the cursor, which may be empty
---@return string[] candidates each a whole word, then perhaps a tab and what it means. With none, shells offer files.
return function(words)
  local typed, candidates = words[#words] or "", {}
  local function offer(word, meaning)
    if word:sub(1, #typed) == typed then
      candidates[#candidates + 1] = meaning and word .. "\t" .. meaning or word
    end
  end

  if #words <= 1 then
    for _, name in ipairs(typed:find("^%-") and { "--help", "--version" } or usage.NAMES) do
      offer(name, usage.is_command(name) and usage.command(name).summary)
    end
  elseif usage.is_command(words[1]) then
    local parser, option, argument = follow(words)
    option = option or named(parser._options, typed:match("^(%-%-.-)="))
    if not option and typed:find("^%-") then
      for _, each in ipairs(parser._options) do
        if not each._hidden then
          offer(each._aliases[#each._aliases], each._description)
        end
      end
    elseif option or argument then
      local earlier = typed:match("^.*[=,+]") or "" -- as in --strategy=margin,ra
      for _, value in ipairs(values_of(option or argument)) do
        offer(earlier .. value)
      end
    else
      for _, action in ipairs(parser._commands) do
        offer(action._name, action._description)
      end
    end
  end
  table.sort(candidates)
  return candidates
end
