local check_texts = require "meniscus.model.check"
local native = require "meniscus.native.model"
local new_model = require "meniscus.model.model"
local option = require "meniscus.options"

---Trained classifiers, which need no project.
---@class mn.model
local models = {}

---@class mn.ModelOptions
---@field encoder? string a folder with a copy of the model's encoder, for a machine with no network
---@field language_encoder? string the same for the encoder that its descriptions use

---Loads an exported model.
---```lua
---mn.droplets.write("frames", { count = 20 })
---local project = mn.open("frames", { encoder = "shape" })
---project:teach_from_folders()
---project:export("model.safetensors")
---print(mn.model.load("model.safetensors"):predict("frames"))
---```
---@param path string
---@param options? mn.ModelOptions
---@return mn.Model
function models.load(path, options)
  options = option.check(options, { "encoder", "language_encoder" })
  local core = native.load(path)
  local model = new_model(core, options.encoder, options.language_encoder)
  check_texts(core, #model.classes, path)
  return model
end

return models
