-- Runs specs inside the program: meniscus run tests/runner.lua tests/lua/core/tensor_spec.lua
package.path = "tests/?.lua;" .. package.path .. ";/usr/share/lua/5.1/?.lua;/usr/share/lua/5.1/?/init.lua"
table.insert(arg, 1, "--no-auto-insulate")
require "busted.runner" { standalone = false, output = "TAP" }
