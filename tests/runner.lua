-- Runs specs inside the program: meniscus run tests/runner.lua tests/lua/core/tensor_spec.lua
package.path = "tests/?.lua;" .. package.path .. ";/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"

-- Each run starts with an empty cache and data folder of its own, and shares only the pretrained models.
local process, support = require "meniscus.host.process", require "support"
process.set_variable("MENISCUS_MODELS", require "meniscus.folders".models())
process.set_variable("MENISCUS_CACHE", support.folder())
process.set_variable("XDG_DATA_HOME", support.folder())

table.insert(arg, 1, "--no-auto-insulate")
require "busted.runner" { standalone = false, output = "TAP" }
