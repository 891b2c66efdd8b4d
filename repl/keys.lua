-- What the keys do at the prompt. An entry of several lines is edited as one text, which starts below the prompt so
-- that its lines stand under each other.
local editor = require "repl.editor"
local style = require "meniscus.help.style"
local syntax = require "repl.syntax"

local SUBMIT, PASTE_END, CTRL_G, CTRL_R = "\27[900~", "\27[201~", "\7", "\18"

-- The handler learns only a key's last character, so longer sequences are first turned into control keys.
local BINDINGS = {
  { "ed-newline", "\\e[900~" },
  { "ed-delete-next-char", "\\e[3~" },
  { "ed-delete-prev-word", "^W" },
  { "vi-kill-line-prev", "^U" },
  { "ed-prev-word", "\\e[1;5D", "\\e[1;3D", "\\eOd" },
  { "em-next-word", "\\e[1;5C", "\\e[1;3C", "\\eOc" },
  { "^A", "\\e[H", "\\eOH", "\\e[1~", "\\e[7~" },
  { "^E", "\\e[F", "\\eOF", "\\e[4~", "\\e[8~" },
  { "^P", "\\e[A", "\\eOA", "\\e[5~" },
  { "^N", "\\e[B", "\\eOB", "\\e[6~" },
  { "^O", "\\e^J", "\\e^M" },
  { "^]", "\\e[200~" },
}

---@class repl.Editing
---@field history repl.History
---@field session repl.Session
---@field prompt string
---@field position integer the entry of the history that is showing; one past its end for the user's own text
---@field draft string that text
---@field query? string during a search
---@field cancelled? boolean

---@param text string
---@return integer
local function length(text)
  return utf8.len(text) or #text
end

---Replaces the whole text, and puts the cursor between the two parts.
---@param before string
---@param after? string
local function replace(before, after)
  local old_before, old_after = editor.text()
  editor.move(length(old_after))
  editor.erase(length(old_before .. old_after))
  local text = before .. (after or "")
  editor.insert(text:find("^[^\n]+\n") and "\n" .. text or text)
  editor.move(-length(after or ""))
end

---@param text string
---@return string earlier up to and with the last line break
---@return string line
local function last_line(text)
  local earlier = text:match("^.*\n") or ""
  return earlier, text:sub(#earlier + 1)
end

---The indentation for a line that follows some source; nil inside a long string or comment.
---@param source string
---@param line string
---@return string?
local function indentation(source, line)
  local tokens, depth = syntax.tokens(source)
  if tokens[1] and tokens[#tokens].kind == "unfinished" then
    return nil
  end
  local opener = tokens[syntax.opener(tokens, #tokens, depth - 1)]
  if not opener then
    return ""
  end
  local word = line:match("^%s*([%w_]+)")
  local closes = word == "end" or word == "until" or word == "else" or word == "elseif" or line:find("^%s*[})]")
  return select(2, last_line(source:sub(1, opener.first))):match("^%s*") .. (closes and "" or "  ")
end

---@param before string
---@return string before with its last line indented as the blocks around it ask
local function reindent(before)
  local earlier, line = last_line(before)
  local indent = earlier ~= "" and indentation(earlier, line)
  return indent and earlier .. indent .. line:match("^%s*(.*)") or before
end

---@type table<string, fun(editing: repl.Editing, before: string, after: string)>
local actions = {}

function actions.break_line(_, before, after)
  before = reindent(before) .. "\n"
  replace(before .. (indentation(before, after) or ""), after)
end

function actions.enter(editing, before, after)
  if syntax.is_unfinished(before .. after) then
    return actions.break_line(editing, before, after)
  elseif after == "" and reindent(before) ~= before then
    replace(reindent(before))
  end
  editor.press(SUBMIT)
end

function actions.cancel(editing)
  editing.cancelled = true
  editor.press(SUBMIT)
end

function actions.line_start(_, before)
  editor.move(-length(select(2, last_line(before))))
end

function actions.line_end(_, _, after)
  editor.move(length(after:match("^[^\n]*")))
end

function actions.paste(_, before, after)
  local characters = {}
  repeat
    characters[#characters + 1] = editor.key()
  until characters[#characters] == "~" and table.concat(characters, "", math.max(#characters - 5, 1)) == PASTE_END
  replace(before .. table.concat(characters, "", 1, #characters - 6):gsub("\r\n?", "\n"):gsub("\0", ""), after)
end

---Shows the next entry that starts with what the user had typed.
---@param editing repl.Editing
---@param text string
---@param step -1|1
local function recall(editing, text, step)
  local entries = editing.history.entries
  text = text:gsub("^\n", "")
  if text ~= entries[editing.position] then
    editing.position, editing.draft = #entries + 1, text
  end
  editing.position = editing.history:find(editing.position, step, function(entry)
    return entry ~= text and entry:sub(1, #editing.draft) == editing.draft
  end) or step > 0 and #entries + 1 or editing.position
  replace(entries[editing.position] or editing.draft)
end

function actions.up(editing, before, after)
  local earlier, line = last_line(before)
  local just_recalled = after == "" and before:gsub("^\n", "") == editing.history.entries[editing.position]
  if #earlier <= 1 or just_recalled then
    return recall(editing, before .. after, -1)
  end
  editor.move(-1 - math.max(length(line), length(select(2, last_line(earlier:sub(1, -2))))))
end

function actions.down(editing, before, after)
  local rest, below = after:match("^([^\n]*\n)([^\n]*)")
  if not rest then
    return recall(editing, before .. after, 1)
  end
  editor.move(length(rest) + math.min(length(select(2, last_line(before))), length(below)))
end

---Takes one key of a search, then presses Ctrl-R again so that the editor draws before the next. libedit's own search
---reads the query as a regular expression, and types the tail of an arrow key into the text.
function actions.search(editing, before, after)
  local entries, query, found = editing.history.entries, editing.query, true
  if query then
    local key, from = editor.key(), #entries + 1
    if key == CTRL_R then
      from = editing.position
    elseif key == "\127" or key == "\8" then
      query = query:sub(1, (utf8.offset(query, -1) or 1) - 1)
    elseif not key:find("%c") then
      query = query .. key
    else
      local draft = editing.draft
      editing.query, editing.draft = nil, ""
      editor.prompt(editing.prompt)
      if key == CTRL_G then
        return replace(draft)
      end
      return editor.press(key)
    end
    local position = editing.history:find(from, -1, function(entry)
      return entry:lower():find(query:lower(), 1, true) and (key ~= CTRL_R or entry ~= entries[from])
    end)
    found, editing.position = position ~= nil, position or editing.position
    replace(entries[editing.position] or "")
  else
    editing.draft, editing.position = before .. after, #entries + 1
  end
  editing.query = query or ""
  editor.prompt(("%s '%s': "):format(found and "search" or "no match for", editing.query))
  editor.press(CTRL_R)
end

function actions.complete(editing, before)
  if before:find("\n[ \t]*$") then
    return editor.insert("  ")
  end
  local worked, addition, choices = pcall(require "repl.complete", editing.session, (before:gsub("^\n", "")))
  if worked and addition ~= "" then
    editor.insert(addition)
  elseif not worked or #choices > 1 then -- a module may fail to load, which must not end the session
    io.stdout:write("\n\27[J", worked and require "repl.display".choices(choices) or style.problem(addition), "\n")
    editor.redraw()
  end
end

local KEYS = {
  A = actions.line_start, C = actions.cancel, E = actions.line_end, I = actions.complete, J = actions.enter,
  M = actions.enter, N = actions.down, O = actions.break_line, P = actions.up, R = actions.search,
  ["]"] = actions.paste,
}

local keys = {}

---Sets the keys up, once.
function keys.bind()
  for letter in pairs(KEYS) do
    editor.bind("^" .. letter, "handler")
  end
  for _, binding in ipairs(BINDINGS) do
    for i = 2, #binding do
      editor.bind(binding[i], binding[1])
    end
  end
end

---Reads one entry at the terminal, and adds it to the history.
---@param history repl.History
---@param session repl.Session
---@return string? entry empty if it was cancelled; nothing after Ctrl-D
function keys.read(history, session)
  local prompt = style.prompt("mn>"):gsub("\27.-m", "\1%0\1") .. " "
  local editing = { history = history, session = session, prompt = prompt, position = #history.entries + 1, draft = "" }
  -- These spaces wrap only if the last output left its line unfinished.
  io.stdout:write((" "):rep(editor.columns()), "\r\27[K")
  editor.prompt(prompt)
  local entry = editor.read(function(key)
    KEYS[string.char(key + 64)](editing, editor.text())
  end)
  entry = editing.cancelled and "" or entry and entry:gsub("^\n", ""):gsub("\n%s*$", "")
  history:add(entry or "")
  return entry
end

return keys
