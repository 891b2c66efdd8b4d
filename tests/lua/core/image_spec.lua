-- ImageMagick writes each awkward file and says what is in it, so nothing here trusts our own writer.
local mn = require "meniscus"
local support = require "tests.support"

local folder = support.folder()

-- Odd sizes leave rows, bytes and tiles unfilled.
local COLOUR, GREY = folder .. "/colour.miff", folder .. "/grey.miff"
support.must("convert -seed 1 -size 37x23 plasma:red-blue -blur 0x1 -depth 16 %s", COLOUR)
support.must("convert %s -colorspace Gray -auto-level %s", COLOUR, GREY)
local FADE = "-alpha set -channel A -fx i/w +channel"

local files = 0
local function convert(source, arguments, kind)
  files = files + 1
  local path = ("%s/%d.data"):format(folder, files)
  support.must("convert %s " .. arguments .. " %s", source, kind .. ":" .. path)
  return path
end

local function write(bytes)
  files = files + 1
  return support.write(("%s/%d.data"):format(folder, files), bytes)
end

local function samples(image)
  return image:to_tensor():reshape(-1):totable()
end

-- The largest difference from ImageMagick's reading of the file, in 255ths of `white`.
local function difference(image, path, white)
  local width, height, channels = image:size()
  local command = "convert %s -auto-orient -colorspace sRGB -background white -alpha remove -depth 16 ppm:-"
  local ppm = support.must(command, path)
  assert.equal(("%d %d"):format(width, height), ppm:match("\n(%d+ %d+)\n"))
  local ours, start, worst = samples(image), #ppm - 6 * width * height + 1, 0
  for i = 0, 3 * width * height - 1 do
    local expected = string.unpack(">I2", ppm, start + 2 * i) / 65535
    worst = math.max(worst, 255 * math.abs(ours[(channels == 3 and i or i // 3) + 1] / white - expected))
  end
  return worst
end

local function assert_refused(path, cause, page)
  local read, message = pcall(mn.image.read, path, page)
  assert.is_false(read)
  assert.matches(path, message, 1, true)
  assert.matches(cause, message)
end

-- A TIFF of one strip, for what ImageMagick does not write. `tags` is a list of { number, value }.
local function tiff(width, tags, pixels, height)
  local all = { { 256, width }, { 257, height or 1 }, { 273, 8 }, { 279, #pixels }, table.unpack(tags) }
  table.sort(all, function(a, b)
    return a[1] < b[1]
  end)
  local parts = { "II*\0", string.pack("<I4", 8 + #pixels), pixels, string.pack("<I2", #all) }
  for _, tag in ipairs(all) do
    parts[#parts + 1] = string.pack("<I2I2I4I4", tag[1], 4, 1, tag[2])
  end
  return write(table.concat(parts) .. "\0\0\0\0")
end

local function exif(orientation)
  return "MM\0*" .. string.pack(">I4I2I2I2I4I2I2I4", 8, 1, 274, 3, 1, orientation, 0, 0)
end

describe("reading an image", function()
  local FLOAT = "-define quantum:format=floating-point -compress zip -define tiff:predictor=1 -depth "
  local CASES = {
    { "png", GREY, "-monochrome", "grey, u8" },
    { "png", GREY, "-depth 4", "grey, u8" },
    { "png", GREY, "-depth 16", "grey, u16", 65535 },
    { "png", GREY, FADE .. " -depth 8", "grey, u8" },
    { "png", COLOUR, "-depth 8 -interlace PNG", "colour, u8" },
    { "png", COLOUR, FADE .. " -depth 16", "colour, u16", 65535 },
    { "png8", COLOUR, FADE, "colour, u8" },
    { "png8", GREY, "", "grey, u8" },
    { "jpeg", GREY, "", "grey, u8" },
    { "jpeg", COLOUR, "-interlace JPEG -sampling-factor 2x2", "colour, u8" },
    { "jpeg", COLOUR, "-colorspace CMYK", "colour, u8" },
    { "tiff", GREY, "-monochrome -compress Group4", "grey, u8" },
    { "tiff", GREY, "-monochrome -compress Fax", "grey, u8" },
    { "tiff", GREY, "-depth 4", "grey, u8" },
    { "tiff", GREY, "-depth 8 -compress RLE -define tiff:rows-per-strip=5", "grey, u8" },
    { "tiff", GREY, "-depth 10", "grey, u16", 1023 },
    { "tiff", GREY, "-depth 12 -define tiff:endian=msb", "grey, u16", 4095 },
    { "tiff", COLOUR, "-depth 14", "colour, u16", 16383 },
    { "tiff", GREY, "-depth 16 -define tiff:endian=msb -compress LZW", "grey, u16", 65535 },
    { "tiff", GREY, "-depth 32", "grey, float", 2 ^ 32 },
    { "tiff", GREY, FLOAT .. 16, "grey, float", 1 },
    { "tiff", COLOUR, FLOAT .. 32, "colour, float", 1 },
    { "tiff", GREY, FLOAT .. "64 -define tiff:endian=msb", "grey, float", 1 },
    { "tiff", COLOUR, "-colors 16 -type Palette", "colour, u8" },
    { "tiff", COLOUR, "-colors 200 -type Palette", "colour, u8" },
    { "tiff", COLOUR, "-depth 8 -colorspace CMYK", "colour, u8" },
    { "tiff", COLOUR, "-depth 8 -compress JPEG", "colour, u8" },
    { "tiff", COLOUR, FADE .. " -depth 8", "colour, u8" },
    { "tiff", COLOUR, FADE .. " -depth 16 -define tiff:alpha=associated", "colour, u16", 65535 },
    { "tiff", COLOUR, "-depth 16 -interlace plane", "colour, u16", 65535 },
    { "tiff", COLOUR, "-depth 8 -define tiff:tile-geometry=16x16", "colour, u8" },
    { "tiff64", GREY, "-depth 16", "grey, u16", 65535 },
    { "bmp", COLOUR, "", "colour, u8" },
    { "bmp", COLOUR, FADE, "colour, u8" },
    { "bmp2", COLOUR, "-colors 16", "colour, u8" },
    { "bmp3", GREY, "-monochrome", "grey, u8" },
    { "bmp3", GREY, "-type Palette -compress None", "grey, u8" },
    { "bmp3", GREY, "-type Palette -compress RLE", "grey, u8" },
    { "pbm", GREY, "", "grey, u8" },
    { "pbm", GREY, "-compress None", "grey, u8" },
    { "pgm", GREY, "-depth 4", "grey, u8" },
    { "pgm", GREY, "-depth 12", "grey, u16", 4095 },
    { "pgm", GREY, "-depth 16 -compress None -set comment note", "grey, u16", 65535 },
    { "ppm", COLOUR, "-depth 8", "colour, u8" },
    { "ppm", COLOUR, "-depth 16", "colour, u16", 65535 },
  }
  for _, case in ipairs(CASES) do
    local kind, source, arguments, description, white = table.unpack(case)
    it(("reads %s %s, and refuses it cut short"):format(kind, arguments), function()
      local path = convert(source, arguments, kind)
      local image = mn.image.read(path)
      assert.equal("image 37x23, " .. description, tostring(image))
      assert.near(0, difference(image, path, white or 255), 1)
      local bytes = support.read(path)
      for _, share in ipairs { 0.3, 0.6 } do
        assert_refused(write(bytes:sub(1, math.floor(#bytes * share))), "cut short")
      end
    end)
  end

  it("leaves a PNG's gamma alone", function()
    assert.near(0, difference(mn.image.read(convert(GREY, "-set gamma 1", "png")), GREY, 65535), 0.01)
  end)

  it("reads YCbCr JPEG in a TIFF as the colours that went in", function()
    local path = convert(COLOUR, "-depth 8 -colorspace YCbCr -compress JPEG -quality 100", "tiff")
    assert.near(0, difference(mn.image.read(path), COLOUR, 255), 6)
    path = convert(COLOUR, "-depth 8 -colorspace YCbCr -compress JPEG -quality 100 -orient RightTop", "tiff")
    assert.near(0, difference(mn.image.read(path), convert(COLOUR, "-rotate 90", "miff"), 255), 6)
  end)

  it("keeps signed samples, and turns min-is-white over", function()
    local signed = tiff(3, { { 258, 16 }, { 262, 1 }, { 339, 2 } }, string.pack("<i2i2i2", -32768, -1, 700))
    assert.same({ -32768, -1, 700 }, samples(mn.image.read(signed)))
    assert.same({ 255, 55 }, samples(mn.image.read(tiff(2, { { 258, 8 }, { 262, 0 } }, "\0\200"))))
  end)

  it("reads the last row of Huffman run lengths, which libtiff alone garbles", function()
    -- From the tables of ITU-T T.4: 1000 010 is 3 white and 1 black, and 000111 10 is 1 white and 3 black.
    local path = tiff(4, { { 258, 1 }, { 259, 2 }, { 262, 0 } }, "\x84\x84\x1e", 3)
    assert.same({ 255, 255, 255, 0, 255, 255, 255, 0, 255, 0, 0, 0 }, samples(mn.image.read(path)))
  end)

  it("gives NaN and infinities the ends of the finite range", function()
    local tags = { { 258, 32 }, { 262, 1 }, { 339, 3 } }
    local path = tiff(5, tags, string.pack("<fffff", 0 / 0, 2, 5, math.huge, -math.huge))
    assert.same({ 2, 2, 5, 5, 2 }, samples(mn.image.read(path)))
    assert_refused(tiff(1, tags, string.pack("<f", 0 / 0)), "every sample is NaN")
  end)

  it("reads the BMP codings that ImageMagick does not write", function()
    local function bmp(height, bits, coding, palette, pixels)
      local header = string.pack("<I4i4i4I2I2I4", 40, 4, height, 1, bits, coding) .. ("\0"):rep(20)
      return mn.image.read(write("BM" .. string.pack("<I8I4", 0, 54 + #palette) .. header .. palette .. pixels))
    end
    local greys = "\10\10\10\0\20\20\20\0\30\30\30\0"
    assert.same({ 10, 20, 30, 10, 20, 30, 20, 30 }, samples(bmp(2, 4, 2, greys, "\4\x12\0\0\0\4\x01\x20\0\1")))
    assert.same({ 10, 20, 30, 10, 30, 30, 30, 30 }, samples(bmp(-2, 8, 0, greys, "\0\1\2\0\2\2\2\2")))
    local primaries = string.pack("<I2I2I2I2", 0x7c00, 0x03e0, 0x001f, 0x4000)
    assert.same({ 255, 0, 0, 0, 255, 0, 0, 0, 255, 132, 0, 0 }, samples(bmp(1, 16, 0, "", primaries)))
  end)

  it("turns JPEG and TIFF upright in all eight ways", function()
    local jpeg = support.read(convert(COLOUR, "", "jpeg"))
    local orientation = 0
    for name in ("TopLeft TopRight BottomRight BottomLeft LeftTop RightTop RightBottom LeftBottom"):gmatch("%a+") do
      orientation = orientation + 1
      local block = "Exif\0\0" .. exif(orientation)
      local path = write(jpeg:sub(1, 2) .. "\xff\xe1" .. string.pack(">I2", #block + 2) .. block .. jpeg:sub(3))
      local image = mn.image.read(path)
      assert.equal(orientation < 5 and 37 or 23, (image:size()))
      assert.near(0, difference(image, path, 255), 1)
      path = convert(COLOUR, "-orient " .. name, "tiff")
      assert.near(0, difference(mn.image.read(path), path, 65535), 0.01)
    end
  end)

  it("turns a PNG upright, even if its EXIF data comes last", function()
    local chunk, checksum = "eXIf" .. exif(6), 0xffffffff
    for i = 1, #chunk do
      checksum = checksum ~ chunk:byte(i)
      for _ = 1, 8 do
        checksum = checksum >> 1 ~ (checksum & 1) * 0xedb88320
      end
    end
    local png = support.read(convert(COLOUR, "", "png"))
    chunk = string.pack(">I4", #chunk - 4) .. chunk .. string.pack(">I4", checksum ~ 0xffffffff)
    local image = mn.image.read(write(png:sub(1, -13) .. chunk .. png:sub(-12)))
    assert.near(0, difference(image, convert(COLOUR, "-rotate 90", "miff"), 65535), 0.01)
  end)

  it("reads any page of a stack, and passes over thumbnails", function()
    local path = convert(GREY, "\\( +clone -negate \\) \\( +clone -rotate 90 -depth 8 \\)", "tiff")
    assert.equal(3, mn.image.pages(path))
    assert.near(0, difference(mn.image.read(path, 2), path .. "[1]", 65535), 0.01)
    assert.equal(23, (mn.image.read(path, 3):size()))
    assert_refused(path, "#4: the file has 3 pages", 4)
    local bytes = support.read(path)
    assert_refused(write(bytes:sub(1, #bytes // 2)), "cut short")

    -- In each directory of a stack, the first entry says that it is a page. Make the first a thumbnail.
    local marked, count = bytes:gsub("(\254\0\4\0\1\0\0\0)\2", "%1\1", 1)
    assert.equal(1, count)
    assert.equal(2, mn.image.pages(write(marked)))
    assert.same(samples(mn.image.read(path, 2)), samples(mn.image.read(write(marked))))
  end)

  it("refuses pixels that are missing behind sound headers", function()
    assert_refused(tiff(100, { { 258, 8 }, { 262, 1 } }, "1234", 100), "cut short")
    local jpeg = support.read(convert(COLOUR, "-resize 800%% -quality 95", "jpeg"))
    assert_refused(write(jpeg:sub(1, #jpeg // 2) .. "\xff\xd9"), "JPEG data is damaged")
  end)

  it("refuses a strip that is absent or short, in place of which libtiff reads other bytes", function()
    local function strips(offsets, counts)
      local bytes = support.read(tiff(4, { { 258, 8 }, { 262, 1 }, { 278, 1 } }, "abcdefgh", 2))
      for tag, pair in pairs { [273] = offsets, [279] = counts } do
        local start = bytes:find(string.pack("<I2I2I4", tag, 4, 1), 1, true)
        local entry = string.pack("<I2I2I4I2I2", tag, 3, 2, pair[1], pair[2])
        bytes = bytes:sub(1, start - 1) .. entry .. bytes:sub(start + #entry)
      end
      return write(bytes)
    end
    assert.same({ ("abcdefgh"):byte(1, -1) }, samples(mn.image.read(strips({ 8, 12 }, { 4, 4 }))))
    assert_refused(strips({ 0, 12 }, { 0, 4 }), "a part is missing")
    assert_refused(strips({ 8, 12 }, { 4, 2 }), "a part is missing")
  end)

  it("takes a stack that goes in a circle for damaged, and not for too long", function()
    local bytes = support.read(tiff(1, { { 258, 8 }, { 262, 1 } }, "12"))
    assert_refused(write(bytes:sub(1, -5) .. bytes:sub(5, 8)), "damaged")
  end)

  it("refuses a stack that would pass for its first page", function()
    assert_refused(tiff(2, { { 258, 8 }, { 262, 1 }, { 32997, 2 } }, "1234"), "lists only its first page")
    for _, description in ipairs { "ImageJ=1.54\nimages=2\n", '{"shape": [2, 23, 37], "truncated": true}' } do
      local first = convert(GREY, "-depth 8 -compress None -set comment " .. support.quote(description), "tiff")
      assert_refused(write(support.read(first) .. ("\0"):rep(37 * 23)), "lists only its first page")
    end
  end)

  it("leaves a TIFF out of a pool, before any encoding, if its pixels run past its end", function()
    local path = tiff(100, { { 258, 8 }, { 262, 1 } }, ("x"):rep(200), 2)
    local start, open = string.pack("<I2I2I4", 273, 4, 1), require "meniscus.native.pool".open
    local cut = write(support.read(path):gsub(start .. "\8", start .. "\127"))
    assert.same({ 1, 0 }, { #open(path), #open(cut) })
  end)

  it("says why it refuses a file", function()
    assert_refused(write "", "empty")
    assert_refused(write "some notes", "not a PNG, JPEG")
    assert_refused(folder, "not a file")
    assert_refused(folder .. "/absent.png", "No such file")
    assert_refused(convert(COLOUR, "", "gif"), "GIF images are not read")
    assert_refused(write "RIFF\0\0\0\0WEBPVP8 ", "WebP images are not read")
    assert_refused(write "P5 20000 20000 255\n", "20000x20000 pixels is past the limit")
    assert_refused(tiff(2000000, { { 258, 8 }, { 262, 1 } }, "12"), "past the limit")
    assert_refused(tiff(1, { { 258, 8 }, { 262, 1 }, { 277, 6 } }, "123456"), "6 channels")
  end)

  it("survives damage anywhere, and lets no library print", function()
    local script = write [[
      local mn, refused = require "meniscus", 0
      math.randomseed(1)
      for _, path in ipairs { ... } do
        local bytes = io.open(path, "rb"):read("a")
        for _ = 1, 60 do
          local at = math.random(#bytes)
          io.open(path, "wb"):write(bytes:sub(1, at - 1), string.char(math.random(0, 255)), bytes:sub(at + 1)):close()
          refused = refused + (pcall(mn.image.read, path) and 0 or 1)
        end
      end
      print(refused)]]
    local paths = {}
    for i, kind in ipairs { "png", "jpeg", "tiff", "bmp3", "pgm" } do
      paths[i] = convert(COLOUR, "-resize 6x4 -colors 20", kind)
    end
    local result = support.shell("%s run %s %s %s %s %s %s", support.program, script, table.unpack(paths))
    assert.same({ 0, "" }, { result.status, result.err })
    assert.is_true(tonumber(result.out) > 30)
  end)
end)

describe("a file in a folder", function()
  it("is meant as an image by its extension or its content", function()
    assert.is_true(mn.image.is_meant(support.write(folder .. "/half.JPG", "")))
    assert.is_true(mn.image.is_meant(support.write(folder .. "/phone.heic", "")))
    for _, kind in ipairs { "png", "jpeg", "tiff", "bmp", "pgm", "gif" } do
      assert.is_true(mn.image.is_meant(convert(GREY, "", kind)))
    end
  end)

  it("is not one if it only starts like one", function()
    for _, note in ipairs { "BMW parts, second batch, as printed on Monday", "P1 results\n", "P1 3 4 failed", "" } do
      assert.is_false(mn.image.is_meant(write(note)))
    end
    assert.is_false(mn.image.is_meant(support.write(folder .. "/._half.png", "\0\5\22\7")))
  end)
end)

describe("an image from a tensor", function()
  it("rounds and clamps to its format", function()
    local image = mn.image.from_tensor(mn.tensor { { -3, 1.6, 0 / 0 }, { 254.4, 300, 7 } }, "u8")
    assert.same({ { 0, 2, 0 }, { 254, 255, 7 } }, image:to_tensor():totable())
    assert.same({ 0, 255 }, { image:range() })
    assert.error_matches(function()
      mn.image.from_tensor(mn.tensor.zeros(2, 2, 2))
    end, "height x width")
  end)

  it("is saved as a PNG that others read", function()
    for format, white in pairs { u8 = 255, u16 = 65535 } do
      for _, shape in ipairs { { 5, 7 }, { 5, 7, 3 } } do
        local image = mn.image.from_tensor(mn.random(1):uniform(shape) * white, format)
        image:save(folder .. "/saved.png")
        assert.near(0, difference(image, folder .. "/saved.png", white), 1e-6)
      end
    end
    assert.error_matches(function()
      mn.image.from_tensor(mn.tensor.zeros(2, 2)):save(folder .. "/saved.png")
    end, "PNG holds no floats")
  end)
end)
