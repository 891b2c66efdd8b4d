-- Classifies images with an exported model, from LuaJIT. The installed headers are read as they are.
--
--     luajit classify.lua /usr/local/include model.safetensors frame.png ...
local ffi = require "ffi"

if #arg < 3 then
  io.stderr:write("usage: luajit classify.lua INCLUDE_FOLDER MODEL IMAGE...\n")
  os.exit(2)
end

for _, header in ipairs { "error", "image", "model" } do
  local file = assert(io.open(("%s/meniscus/%s.h"):format(arg[1], header)))
  ffi.cdef(file:read("*a"))
  file:close()
end
local core = ffi.load("meniscus")
local problem = ffi.new("mn_error")

local function check(status)
  if status ~= core.MN_OK then
    io.stderr:write("classify: ", ffi.string(problem.message), "\n")
    os.exit(1)
  end
end

local model, image, answer = ffi.new("mn_model *[1]"), ffi.new("mn_image *[1]"), ffi.new("mn_answer")
check(core.mn_model_load(arg[2], model, problem))
for i = 3, #arg do
  check(core.mn_image_read(arg[i], 0, image, problem))
  check(core.mn_model_classify(model[0], image[0], answer, problem))
  core.mn_image_free(image[0])
  print(("%s\t%s\t%.4g\t%.4g"):format(arg[i], ffi.string(answer.label), answer.confidence, answer.novelty))
end
core.mn_model_free(model[0])
