local download = require "meniscus.host.download"
local fail = require "meniscus.fail"
local folders = require "meniscus.folders"
local lfs = require "lfs"

---Pretrained models from huggingface.co, or from the mirror in `HF_ENDPOINT`.
---@class mn.hub
local hub = {}

local CONFIG, WEIGHTS = "config.json", "model.safetensors"

-- For these, no server is trusted to say what the weights should be.
local PINNED = {
  ["facebook/dinov2-small"] = {
    revision = "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
  },
}

local REFUSALS = { [401] = true, [403] = true, [404] = true }
local ADVICE = "Put %s and %s from there in %s by hand, or use --encoder shape, which needs no download."

---Whether a folder holds a model's files.
---@param folder string
---@return boolean
function hub.is_complete(folder)
  return lfs.attributes(folder .. "/" .. CONFIG) ~= nil and lfs.attributes(folder .. "/" .. WEIGHTS) ~= nil
end

---Downloads a model into a folder. Each file appears whole or not at all, so processes may do this at the same time.
---@param name string such as "facebook/dinov2-small"
---@param folder string
---@param check_config fun(path: string) raises if the weights would be of no use
function hub.fetch(name, folder, check_config)
  local pinned = PINNED[name] or {}
  local endpoint = (os.getenv("HF_ENDPOINT") or ""):match("^(.*[^/])") or "https://huggingface.co"
  local source = ("%s/%s/resolve/%s/"):format(endpoint, name, pinned.revision or "main")

  local function must(file, result, problem, status)
    if REFUSALS[status] then
      problem = ("the hub has no such file, or keeps it private (HTTP %d)"):format(status)
    end
    return result or fail("cannot download %s: %s.\n" .. ADVICE, source .. file, problem, CONFIG, WEIGHTS, folder)
  end

  local function save(file, options)
    local path = folder .. "/" .. file
    must(file, download.save(source .. file, path, options))
    return path
  end

  folders.make(folder)
  check_config(save(CONFIG))
  if not hub.is_complete(folder) then
    local sha256 = pinned.sha256 or must(WEIGHTS, download.tag(source .. WEIGHTS))
    must(WEIGHTS, #sha256 == 64, "the hub publishes no SHA-256 to check it against")
    save(WEIGHTS, { sha256 = sha256, title = ("Downloading %s, MB"):format(name) })
  end
end

return hub
