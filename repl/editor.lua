---@meta repl.editor

---The terminal's line editor, written in editor.c. Counts are in characters.
---@class repl.editor
local editor = {}

---Gives a key a meaning: a command of libedit, "handler", or another key such as "^A".
---@param keys string in the notation of editrc(5)
---@param meaning string
function editor.bind(keys, meaning) end

---Sets the prompt. Escape sequences go between two "\1", and not at the very end.
---@param text string
function editor.prompt(text) end

---Lets the user edit one entry.
---@param handler fun(key: integer) called for the keys that are bound to "handler"
---@return string? entry nothing at the end of the input
function editor.read(handler) end

---The text on each side of the cursor.
---@return string before
---@return string after
function editor.text() end

---Moves the cursor.
---@param count integer negative for backwards
function editor.move(count) end

---Erases text before the cursor.
---@param count integer
function editor.erase(count) end

---Inserts text before the cursor.
---@param text string
function editor.insert(text) end

---Waits for one character, whatever it is bound to.
---@return string
function editor.key() end

---Acts as if these keys were typed next.
---@param keys string
function editor.press(keys) end

---Draws the prompt and the text afresh, from the start of the line that the terminal's cursor is on.
function editor.redraw() end

---The width of the terminal, or 100 if the output goes elsewhere.
---@return integer
function editor.columns() end

return editor
