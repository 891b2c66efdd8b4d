local download = require "meniscus.host.download"
local fail = require "meniscus.fail"
local folders = require "meniscus.folders"
local lfs = require "lfs"
local walk = require "meniscus.disk.walk"

---Pretrained models from huggingface.co, or from the mirror in `HF_ENDPOINT`.
---@class mn.hub
---@field VOCABULARIES table<string, string> the file that each type of model needs for reading text
local hub = { VOCABULARIES = { bert = "vocab.txt", siglip = "spiece.model" } }

local CONFIG, WEIGHTS = "config.json", "model.safetensors"

-- For these, no server is trusted to say what the weights should be.
local PINNED = {
  ["facebook/dinov2-small"] = {
    revision = "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
  },
  ["google/siglip-base-patch16-224"] = {
    revision = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    sha256 = "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
    vocabulary = "1e5036bed065526c3c212dfbe288752391797c4bb1a284aa18c9a0b23fcaf8ec",
  },
  ["google-bert/bert-base-uncased"] = {
    revision = "86b5e0934494bd15c9632b12f734a8a67f723594",
    sha256 = "68d45e234eb4a928074dfd868cead0219ab85354cc53d20e772753c6bb9169d3",
    vocabulary = "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
  },
  ["microsoft/resnet-50"] = {
    revision = "34c2154c194f829b11125337b98c8f5f9965ff19",
    sha256 = "9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e",
  },
}

-- A download that is alive writes far more often than this.
local ABANDONED_SECONDS = 3600

local REFUSALS = { [401] = true, [403] = true, [404] = true }
local ADVICE = "Put %s, %s and any vocab.txt or spiece.model from there in %s by hand"

---Whether a folder holds a model's files.
---@param folder string
---@return boolean
function hub.is_complete(folder)
  return lfs.attributes(folder .. "/" .. CONFIG) ~= nil and lfs.attributes(folder .. "/" .. WEIGHTS) ~= nil
end

---Refuses weights that have been damaged since they were downloaded, where the right ones are known.
---@param name string
---@param folder string
---@param sha256 string of the weights there
function hub.check(name, folder, sha256)
  if PINNED[name] and PINNED[name].sha256 ~= sha256 then
    fail("%s/%s is not the published file; delete it, and it will be downloaded again", folder, WEIGHTS)
  end
end

---A download that is killed cannot remove its own draft.
local function remove_abandoned(folder)
  walk(folder, function(name)
    local changed = name:find("^%.draft%-%x+$") and lfs.attributes(folder .. "/" .. name, "modification")
    if changed and changed < os.time() - ABANDONED_SECONDS then
      os.remove(folder .. "/" .. name)
    end
  end)
end

---Downloads a model into a folder, unless it is there. Each file appears whole or not at all, so processes may do this
---at the same time.
---@param name string such as "facebook/dinov2-small"
---@param folder string
---@param check_config fun(path: string): string gives the type of model, or raises if it would be of no use
---@param alternative? string what else to do if the download fails
function hub.fetch(name, folder, check_config, alternative)
  remove_abandoned(folder)
  if hub.is_complete(folder) then
    return
  end
  local pinned = PINNED[name] or {}
  local endpoint = (os.getenv("HF_ENDPOINT") or ""):match("^(.*[^/])") or "https://huggingface.co"
  local source = ("%s/%s/resolve/%s/"):format(endpoint, name, pinned.revision or "main")

  local function must(file, result, problem, status)
    if REFUSALS[status] then
      problem = ("the hub has no such file, or keeps it private (HTTP %d)"):format(status)
    end
    local advice = ADVICE:format(CONFIG, WEIGHTS, folder) .. (alternative and ", or " .. alternative or "")
    return result or fail("cannot download %s: %s.\n%s.", source .. file, problem, advice)
  end

  local function save(file, options)
    local path = folder .. "/" .. file
    must(file, download.save(source .. file, path, options))
    return path
  end

  folders.make(folder)
  local vocabulary = hub.VOCABULARIES[check_config(save(CONFIG))]
  if vocabulary then
    save(vocabulary, { sha256 = pinned.vocabulary })
  end
  if not hub.is_complete(folder) then
    local sha256 = pinned.sha256 or must(WEIGHTS, download.tag(source .. WEIGHTS))
    must(WEIGHTS, #sha256 == 64, "the hub publishes no SHA-256 to check it against")
    save(WEIGHTS, { sha256 = sha256, title = ("Downloading %s, MB"):format(name) })
  end
end

return hub
