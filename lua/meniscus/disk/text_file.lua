---Reads the text files that users bring, and says what to do about any other kind.
local fail = require "meniscus.fail"

local text_file = {}

local CHUNK_BYTES = 1 << 20

-- A pipe has to be held in memory before it can be refused.
local MOST_PIPED_MEGABYTES = 256

-- .xlsx and .ods are zip archives, and .xls is a compound file.
local DOCUMENTS = { ["PK\3\4"] = true, ["\xD0\xCF\x11\xE0"] = true }

---@param bytes string
---@return string
function text_file.without_mark(bytes)
  return bytes:sub(1, 3) == "\u{FEFF}" and bytes:sub(4) or bytes
end

---@param path string or "-"
---@return string name for messages
function text_file.name(path)
  return path == "-" and "standard input" or path
end

---A file's bytes, without a byte order mark.
---@param path string or "-" for standard input
---@param most_megabytes integer
---@param purpose string ends the message about the limit, as in "an ontology"
---@return string
function text_file.read(path, most_megabytes, purpose)
  local file, problem = io.stdin, nil ---@type file*?, string?
  if path ~= "-" then
    file, problem = io.open(path, "rb")
  end
  if not file then
    return fail("cannot open %s", problem)
  end
  local _ <close> = path ~= "-" and file or nil
  local parts, size, total, start = {}, 0, 0, file:seek()
  if start and file:read(0) then
    size = file:seek("end") - start
    file:seek("set", start)
  end
  if size == 0 and most_megabytes > MOST_PIPED_MEGABYTES then
    most_megabytes, purpose = MOST_PIPED_MEGABYTES, "a pipe; save it as a file first"
  end
  while math.max(size, total) <= most_megabytes << 20 do
    local part, cause = file:read(math.max(size - total, CHUNK_BYTES))
    if cause then
      fail("cannot read %s: %s", text_file.name(path), cause)
    elseif not part then
      return #parts == 1 and parts[1] or table.concat(parts)
    end
    parts[#parts + 1], total = total == 0 and text_file.without_mark(part) or part, total + #part
  end
  local limit = most_megabytes % 1024 == 0 and most_megabytes // 1024 .. " GB" or most_megabytes .. " MB"
  return fail("%s is over the limit of %s for %s", text_file.name(path), limit, purpose)
end

---Refuses what is not UTF-8 text.
---@param bytes string
---@param name string
---@param form? string what programs call the right form in their "Save as"
---@return string bytes
function text_file.check(bytes, name, form)
  if DOCUMENTS[bytes:sub(1, 4)] then
    fail('%s is a workbook or a document, not plain text. Open it, and save it (or its sheet) as "%s"', name,
      form or "UTF-8")
  end
  local _, wrong = utf8.len(bytes)
  wrong = wrong or bytes:find("\0", 1, true)
  if wrong then
    local _, breaks = bytes:sub(1, wrong):gsub(bytes:find("\n", 1, true) and "\n" or "\r", "")
    fail('%s line %d is not UTF-8 text; save the file as "%s"', name, breaks + 1, form or "UTF-8")
  end
  return bytes
end

return text_file
