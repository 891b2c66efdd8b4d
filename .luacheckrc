std = "lua54"
max_line_length = 120
exclude_files = { "build" }
self = false

-- Stubs declare parameters and use none.
files["runtime/stubs"] = { unused = false }
files["repl/editor.lua"] = { unused = false }
files["tests"] = { std = "+busted" }
