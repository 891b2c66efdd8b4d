---Earlier entries, oldest first. The file has one a line and is only ever appended to, in one write each, so sessions
---that run side by side lose nothing.
---@class repl.History
---@field entries string[]
---@field private path string
local History = {}
History.__index = History

local MOST_BYTES = 512 * 1024
local ESCAPED, UNESCAPED = { ["\\"] = "\\\\", ["\n"] = "\\n" }, { ["\\\\"] = "\\", ["\\n"] = "\n" }

---Reads the end of the file, if there is one.
---@param path string
---@return repl.History
function History.open(path)
  local entries = {}
  local file <close> = io.open(path, "rb")
  if file then
    if file:seek("end", -MOST_BYTES) then
      local _ = file:read() -- the rest of a line
    end
    for line in file:lines() do
      if utf8.len(line) and not line:find("\0", 1, true) then
        entries[#entries + 1] = line:find("\\", 1, true) and line:gsub("\\.", UNESCAPED) or line
      end
    end
  end
  return setmetatable({ entries = entries, path = path }, History)
end

---Remembers an entry; for this session only, if the file cannot be written.
---@param entry string
function History:add(entry)
  if entry:find("%S") and entry ~= self.entries[#self.entries] then
    self.entries[#self.entries + 1] = entry
    local file <close> = io.open(self.path, "ab")
    if file then
      file:setvbuf("no")
      file:write(entry:gsub("[\\\n]", ESCAPED) .. "\n")
    end
  end
end

---The position of the nearest entry beyond `from` that passes a test.
---@param from integer
---@param step -1|1
---@param test fun(entry: string): any
---@return integer?
function History:find(from, step, test)
  for i = from + step, step < 0 and 1 or #self.entries, step do
    if test(self.entries[i]) then
      return i
    end
  end
end

return History
