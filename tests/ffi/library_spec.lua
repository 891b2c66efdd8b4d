-- libmeniscus as an outsider gets it: installed, and used from C and from LuaJIT.
local fixtures = require "fixtures"
local mn = require "meniscus"
local support = require "support"

describe("the installed library", function()
  local prefix, include, library, headers

  setup(function()
    prefix, headers = support.folder(), {}
    support.must("cmake --install %s --prefix %s", support.build, prefix)
    include = prefix .. "/include"
    library = support.must("dirname $(find %s -name libmeniscus.so)", prefix):match("[^\n]+")
    for path in support.must("ls %s/meniscus/*.h", include):gmatch("[^\n]+") do
      headers[#headers + 1] = path
    end
  end)

  local function luajit(source, ...)
    local script = fixtures.file("load.lua", source)
    return support.must("LD_LIBRARY_PATH=%s luajit %s" .. (" %s"):rep(select("#", ...)), library, script, ...)
  end

  local DECLARE = [[
    local ffi, text = require "ffi", ""
    for _, path in ipairs(arg) do
      text = text .. io.open(path):read("*a")
      ffi.cdef(io.open(path):read("*a"))
    end
    local core, count = ffi.load("meniscus"), 0
    for name in text:gmatch("(mn_[%w_]+)%(") do
      count = count + (core[name] and 1)
    end
    io.write(count)
  ]]

  it("has headers that each stand alone, in C and in LuaJIT, and exports what they declare", function()
    for _, header in ipairs(headers) do
      support.must("echo | cc -std=c11 -Wall -Wextra -Werror -fsyntax-only -include %s -xc -", header)
      assert.is_true(tonumber(luajit(DECLARE, header)) > 0, header)
    end
  end)

  it("has headers that all go together, with the same layouts in both", function()
    local includes, sizes = {}, {}
    for index, header in ipairs(headers) do
      includes[index] = ('#include "%s"\n'):format(header)
      local text = support.read(header)
      for name in (text:gsub("\nstruct (mn_[%w_]+) {", "\n} %1;")):gmatch("\n} (mn_[%w_]+);") do
        sizes[#sizes + 1] = name
      end
    end
    local checks = luajit(DECLARE .. ([[
      for name in ("%s"):gmatch("%%S+") do
        io.write(('\n_Static_assert(sizeof(%%s) == %%d, "");'):format(name, ffi.sizeof(name)))
      end
    ]]):format(table.concat(sizes, " ")), table.unpack(headers))
    assert.matches("sizeof(mn_error) == 1024", checks, 1, true)
    local source = fixtures.file("all.c", table.concat(includes) .. checks:gsub("^%d+", ""))
    support.must("cc -std=c11 -Wall -Wextra -Werror -fsyntax-only %s", source)
  end)

  it("exports nothing that the headers do not declare", function()
    local uses = { "void use(void) {" }
    for name in support.must("nm --dynamic --defined-only -j %s/libmeniscus.so", library):gmatch("%S+") do
      uses[#uses + 1] = ("(void)%s;"):format(name)
    end
    assert.is_true(#uses > 100)
    local source = fixtures.file("uses.c", table.concat(uses, "\n") .. "}")
    support.must("cat %s/meniscus/*.h %s | cc -w -fsyntax-only -xc -", include, source)
  end)

  it("needs neither Lua, the network nor the database", function()
    local needed = support.must("ldd %s/libmeniscus.so", library)
    assert.matches("libdnnl", needed)
    for _, name in ipairs { "lua", "curl", "sqlite", "cairo", "raptor", "matio", "microhttpd", "sentencepiece" } do
      assert.not_matches("lib" .. name, needed)
    end
  end)

  it("gives the examples the project's own answers", function()
    local model = support.folder() .. "/model.safetensors"
    local project = mn.open(fixtures.frames(20), { encoder = "shape" })
    project:teach_from_folders()
    project:export(model)
    local predictions = project:predict((fixtures.frames(1, 2)))
    local name = predictions.pool:names()[1]
    local image = predictions.pool.path .. "/" .. name
    local expected = ("%s\t%s\t%.4g\t%.4g\n"):format(image, predictions:of(name))

    local program = support.folder() .. "/classify"
    local flags = "$(PKG_CONFIG_PATH=%s/pkgconfig pkg-config --cflags --libs meniscus)"
    support.must("cc %s/share/doc/meniscus/examples/ffi/classify.c " .. flags .. " -o %s", prefix, library, program)
    assert.equal(expected, support.must("LD_LIBRARY_PATH=%s %s %s %s", library, program, model, image))
    assert.equal(expected, luajit(support.read("examples/ffi/classify.lua"), include, model, image))
    assert.matches("classify: .*absent", support.shell("LD_LIBRARY_PATH=%s %s %s absent", library, program, model).err)

    project = mn.open(project.pool.path, { encoder = "gcn-geometry", classifier = "mlp" })
    project:tune { iterations = 10 }
    expected = ("%s\t%s\t%.4g\t%.4g\n"):format(image, project:export(model):classify(mn.image.read(image)))
    assert.equal(expected, support.must("LD_LIBRARY_PATH=%s %s %s %s", library, program, model, image))
  end)

  it("gives them for descriptions too, with no way to read text", function()
    local siglip, model = require "tiny_towers".siglip(), support.folder() .. "/model.safetensors"
    local project = mn.open(fixtures.frames(12), { encoder = "shape" })
    local ontology = mn.ontology.parse "class,description\nround,a dot\nlong,a thin line\n"
    fixtures.notices(project.describe, project, ontology, { language_encoder = siglip })
    local _, exported = fixtures.notices(project.export, project, model)
    assert(os.remove(siglip .. "/spiece.model"))
    local predictions = exported:predict((fixtures.frames(1, 2)))
    local name = predictions.pool:names()[1]
    local image = predictions.pool.path .. "/" .. name
    local expected = ("%s\t%s\t%.4g\t%.4g\n"):format(image, predictions:of(name))
    assert.equal(expected, luajit(support.read("examples/ffi/classify.lua"), include, model, image))

    exported:save(model, { with_encoder = true })
    assert(os.rename(siglip, siglip .. "-moved"))
    assert.equal(expected, luajit(support.read("examples/ffi/classify.lua"), include, model, image))
  end)
end)
