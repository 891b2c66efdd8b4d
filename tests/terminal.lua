-- The REPL in a real terminal: a tmux server of its own, with its own socket and data folder.
local process = require "meniscus.host.process"
local support = require "support"

local Terminal = {}
Terminal.__index = Terminal

local PATIENCE_SECONDS = 60

function Terminal:tmux(format, ...)
  return support.must("LC_ALL=C.UTF-8 tmux -u -f /dev/null -S %s " .. format, self.socket, ...)
end

-- Starts the REPL in `folder`, which is also its home, and waits for the prompt.
function Terminal.open(folder, environment)
  local self = setmetatable({ folder = folder or support.folder(), socket = support.folder() .. "/tmux" }, Terminal)
  local command = ("env -u NO_COLOR XDG_DATA_HOME=%s %s %s; echo status $?; read -r line")
    :format(support.quote(self.folder), environment or "", support.quote(support.program))
  self:tmux("new-session -d -x 80 -y 40 -c %s /bin/sh -c %s", self.folder, "trap : INT; " .. command)
  self:await("mn>$")
  return self
end

-- The REPL is ended first, since a hang-up's SIGCONT would leave LeakSanitizer waiting for ever.
function Terminal:__close()
  support.shell("pkill -KILL -P %s", self:tmux("display-message -p '#{pane_pid}'"):match("%d+"))
  self:tmux("kill-server")
end

-- The screen, without the spaces at the ends of its lines.
function Terminal:screen()
  return (self:tmux("capture-pane -p"):gsub(" +\n", "\n"):gsub("\n+$", ""))
end

-- Waits until the screen matches a pattern.
function Terminal:await(pattern)
  local deadline = process.clock() + PATIENCE_SECONDS
  while not self:screen():find(pattern) do
    assert(process.clock() < deadline, ("no %q on this screen:\n%s"):format(pattern, self:screen()))
    os.execute("sleep 0.02")
  end
end

-- Presses keys that have names in tmux; any other word is typed as it is.
function Terminal:press(...)
  local keys = { ... }
  for i, key in ipairs(keys) do
    keys[i] = key:gsub(";$", "\\;")
  end
  self:tmux("send-keys --" .. (" %s"):rep(#keys), table.unpack(keys))
end

function Terminal:paste(text)
  self:tmux("load-buffer %s", support.write(self.socket .. ".paste", text))
  self:tmux("paste-buffer -p")
end

-- Waits for some output, with a fresh prompt below it.
function Terminal:answers(text)
  self:await("\n" .. text:gsub("%p", "%%%0") .. "\n[(%d. s)\n]*mn>$")
end

return Terminal
