-- Images, labels, tables, views, and what the cache keeps of a pool.
local labels = require "meniscus.labels"
local lfs = require "lfs"
local mn = require "meniscus"
local support = require "support"

local scratch, frames, random = support.folder(), support.folder(), mn.random(1)

local function picture(format, ...)
  return mn.image.from_tensor(random:uniform(...) * 255, format)
end

for _, name in ipairs { "a.png", "b c.png", "d.png" } do
  picture("u8", 12, 16):save(frames .. "/" .. name)
end

local function reader(name, use, seeds)
  return {
    seeds = seeds,
    read = function(bytes)
      use(support.write(scratch .. "/" .. name, bytes))
    end,
  }
end

local function bitmap(bits, coding, table_bytes, pixels)
  local start = 54 + #table_bytes
  return string.pack("<c2I4I4I4 I4i4i4I2I2I4I4 i4i4I4I4", "BM", start + #pixels, 0, start,
    40, 2, 2, 1, bits, coding, #pixels, 0, 0, 0, 0) .. table_bytes .. pixels
end

local PALETTE = "\0\0\0\0\9\99\199\0"

local function converted(name, options)
  support.must("convert -size 5x3 gradient:red-blue -strip " .. options .. " %s", scratch .. "/" .. name)
  return support.read(scratch .. "/" .. name)
end

-- A small file may claim as many pixels as the limit allows, which is more than a long run may allocate.
local function read_image(path)
  local done, image = pcall(mn.image.read, path, mn.image.pages(path))
  local _ = done and image:resize(4, 4) or tostring(image):find("not enough memory") or error(image, 0)
end

local readers = {}

readers.bmp = reader("image", read_image, {
  bitmap(24, 0, "", ("\1\2\3\4"):rep(4)),
  bitmap(1, 0, PALETTE, "\128\0\0\0\64\0\0\0"),
  bitmap(8, 1, PALETTE, "\2\1\0\0\0\2\1\0\0\3\1\0\1\0\0\1"),
  bitmap(4, 2, PALETTE, "\2\16\0\0\0\3\16\16\0\1"),
  bitmap(16, 3, string.pack("<I4I4I4", 0xF800, 0x7E0, 0x1F), ("\1\2"):rep(4)),
})
readers.pnm = reader("image", read_image, {
  "P1 2 2 0110", "P2\n# a comment\n2 1\n15\n3 15\n", "P4 9 1\n\1\2", "P5 2 1 4095\n\1\2\3\4", "P6 1 2 255\nabcdef",
})
readers.wrapped_image = reader("image", read_image, {
  converted("a.png", "-depth 16"),
  converted("b.png", "-alpha on -type PaletteAlpha -interlace PNG"),
  converted("a.jpg", "-colorspace CMYK"),
  (converted("b.jpg", ""):gsub("^..", "%0\xFF\xE1\0\34Exif\0\0MM\0*\0\0\0\8\0\1\1\18\0\3\0\0\0\1\0\6\0\0\0\0\0\0")),
  converted("a.tif", "-compress none -depth 16 -orient right-top +clone"),
  converted("b.tif", "-compress none -type Palette -depth 4"),
  -- A whole tile, since ImageMagick pads one with whatever is in its memory.
  converted("c.tif", "-scale 16x16! -compress lzw -define tiff:tile-geometry=16x16 -interlace plane -depth 8"),
  converted("d.tif", "-compress zip -colorspace gray -define quantum:format=floating-point -depth 32"),
})

support.settle() -- or the files would be too new for the index
local pool = mn.pool.open(frames, { encoder = "shape" })

local function read_labels(path)
  labels.read(pool, path)
end

readers.labels = reader("labels.csv", read_labels, {
  'file,label\na.png,crack\n"b c.png","can\'t tell"\n',
  "\u{FEFF}Shift 2\r\n\r\nLabel;File;note\r\n'=1;C:\\frames\\d.png;x\r\n;;\r\n",
})
readers.label_studio = reader("labels.json", read_labels, {
  '[{"data":{"image":"/data/upload/1/0a1b2c3d-b_c.png"},"annotations":[{"was_cancelled":false,"ground_truth":true,'
    .. '"result":[{"from_name":"choice","value":{"choices":["crack"]}}]}]}]',
  '[{"image":"/data/local-files/?d=frames/b%20c.png","annotator":1,"choice":{"choices":["pore"]}},'
    .. ('{"meniscus_id":"%s","annotation_id":2,"choice":"pit"}]'):format(pool:ids({ 1 })[1]),
})
readers.features = reader("rows.csv", function(path)
  mn.pool.open(path):blocks()
end, { "file,label,group,a:1,a:2\nx,crack,1,1.5,2e3\ny,,2,-3,4\n", "Run 4\n\n;x;y\n0;1,5;2\n1;3;4\n", "1\t2\n3\t4\n" })

local frame = picture("u16", 24, 32)
local steps = { region = { 2, 2, 24, 20 }, flatten = true, polarity = "dark", threshold = 0.2, rig = 3 }
local layers = { mask = picture("u8", 24, 32), silhouette = true, follow = { 8, 8 } }
local view = mn.view.new '{"u16":{"black":0,"white":255}}'
readers.view = {
  seeds = { view:with(steps):text(), view:with(layers):text(), view:with { background = frame }:text() },
  read = function(text)
    local changed = mn.view.new(text:match("^[^\0]*"))
    assert(mn.view.new(changed:text()):text() == changed:text(), "a view does not read back as itself")
    changed:render(frame, 8, 8)
  end,
}

local function only_file(folder)
  for name in lfs.dir(folder) do
    if #name == 64 then
      return folder .. "/" .. name
    end
  end
end

-- Whatever the cache holds, the pool must give the same features.
local features = pool:features()
local function cached(path)
  return {
    seeds = { support.read(path) },
    read = function(bytes)
      require "meniscus.disk.walk"(path:match("^.*/"), function(name)
        os.remove(path:match("^.*/") .. name)
      end)
      support.write(path, bytes)
      local done, again = pcall(function()
        return mn.pool.open(frames, { encoder = "shape" }):features()
      end)
      assert(done and again == features, done and "damage to the cache changed the features" or again)
    end,
  }
end

readers.index = cached(only_file(mn.folders.cache() .. "/pools"))
readers.segment = cached(only_file(only_file(mn.folders.cache() .. "/features")))

return readers
