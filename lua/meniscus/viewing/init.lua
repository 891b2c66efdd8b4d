---Changes a pool's view as a user asks, and shows it in words and pictures.
local fail = require "meniscus.fail"
local image = require "meniscus.image"
local json = require "meniscus.host.json"
local notify = require "meniscus.notify"
local option = require "meniscus.options"
local sample = require "meniscus.viewing.sample"
local text = require "meniscus.text"
local views = require "meniscus.view"

local viewing = {}

viewing.STEPS = { "region", "mask", "background", "flatten", "polarity", "threshold", "rig", "silhouette", "follow" }
local STEPS = viewing.STEPS
local KEYS = { "auto", "reset", "black", "white", table.unpack(STEPS) }
local PROPOSAL_IMAGES, TRIAL_IMAGES, SHEET_IMAGES, SHEET_PIXELS = 24, 60, 24, 1 << 18

---Changes to a view. `reset` and `auto` come first, and the rest are added to what they leave.
---@class mn.ViewOptions: mn.ViewSteps
---@field auto? boolean start from the steps that a sample of the images suggests
---@field reset? boolean start from no steps, and the scales that the images suggest
---@field black? number the value that counts as black in 16-bit and float images
---@field white? number the value that counts as white in them
---@field mask? string|mn.Image|false an image, or its path, that hides what is black in it
---@field background? string|mn.Image|false an image to subtract, its path, or "median" for the pool's own

---A view with only another's scales.
---@param view mn.View
---@return mn.View
function viewing.scales_of(view)
  local none = {}
  for _, step in ipairs(STEPS) do
    none[step] = false
  end
  return view:with(none)
end

---Whether a pool has 16-bit or float images, whose black and white can be chosen.
---@param pool mn.Pool
---@return boolean
function viewing.has_levels(pool)
  local view = views.new()
  pool.native:cover(view)
  return (view:scale("u16") or view:scale("float")) ~= nil
end

---@param view mn.View
---@param black? number
---@param white? number
function viewing.set_levels(view, black, white)
  for _, format in ipairs((black or white) and { "u16", "float" } or {}) do
    local old_black, old_white = view:scale(format)
    if white or old_white then
      view:set_scale(format, black or old_black or 0, white or old_white --[[@as number]])
    end
  end
end

---@param pool mn.Pool
---@param options mn.ViewOptions
---@return mn.View
---@return string[] notes
function viewing.change(pool, options)
  options = option.check(options, KEYS)
  local view = pool.view or fail("%s is a table of features, so it has no view", pool.path)
  view = options.reset and views.new() or options.auto and viewing.scales_of(view) or view
  view = view:with(options.background ~= nil and { background = false } or {})
  pool.native:cover(view)
  viewing.set_levels(view, options.black, options.white)
  if (options.black or options.white) and not viewing.has_levels(pool) then
    fail("%s has only 8-bit images, whose black is always 0 and white 255", pool.path)
  end

  local notes, steps = {}, {}
  if options.auto then
    local polarity = options.polarity ~= "auto" and options.polarity or nil --[[@as "dark"|"bright"?]]
    steps, notes = require "meniscus.viewing.propose"(pool, view, { count = PROPOSAL_IMAGES, polarity = polarity })
  end
  for _, step in ipairs(STEPS) do
    local value = options[step]
    if step == "background" and value == "median" then
      value = sample.median(pool)
    elseif (step == "background" or step == "mask") and type(value) == "string" then
      value = image.read(value)
    end
    if value ~= nil then
      steps[step] = value
    end
  end
  view = view:with(steps)

  local fitting, problems = sample.each(pool, 1, function(picture)
    return view:render(picture, 1, 1)
  end, TRIAL_IMAGES)
  if not fitting[1] then
    fail("this view fits none of the %s tried. %s. Nothing was changed.", text.count(#problems, "image"), problems[1])
  end
  return view, notes
end

---@param view mn.View
---@return string[][] rows each step's option, and what it does
local function describe(view)
  local steps, rows = json.decode(view:text()), {}
  local function say(name, set, words, ...)
    rows[#rows + 1] = set and { "  " .. name, words:format(...) } or nil
  end
  for _, format in ipairs { "u16", "float" } do
    local black, white = view:scale(format)
    local kind = format == "u16" and "16-bit" or format
    say("scale", black, "%g is black and %g is white in %s images", black, white, kind)
  end
  local region, follow = steps.region or {}, steps.follow or {}
  say("region", steps.region, "%d,%d,%d,%d (left, top, width, height)", table.unpack(region))
  for _, layer in ipairs { { "mask", "hides part of" }, { "background", "is subtracted from" } } do
    local stored = steps[layer[1]]
    say(layer[1], stored, "%s images of %dx%d", layer[2], table.unpack(stored and stored.fits or {}))
  end
  say("flatten", steps.flatten, "the light is evened out")
  say("polarity", steps.polarity, "objects are %ser than their background", steps.polarity)
  say("threshold", steps.threshold, "an object must reach a contrast of %.3g", steps.threshold)
  say("rig", steps.rig, "what is attached to the edge and at least %d pixels wide is erased", steps.rig)
  say("silhouette", steps.silhouette, "objects are white on black, with their holes filled")
  say("follow", steps.follow, "a crop of %dx%d follows the objects, and grows to hold them", table.unpack(follow))
  return rows
end

---A project's view. It prints as a description in words.
---@class mn.Viewing
---@field view mn.View
---@field notes string[] what `auto` found
---@field folder string the project's
---@field package pool mn.Pool
local Viewing = {}
Viewing.__index = Viewing

---@param pool mn.Pool
---@param notes string[]
---@param folder string
---@return mn.Viewing
function viewing.report(pool, notes, folder)
  return setmetatable({ pool = pool, view = pool.view, notes = notes, folder = folder }, Viewing)
end

---A sample of the images, each before and after the view. Any that it does not fit are named on standard error.
---@return mn.Figure
function Viewing:sheet()
  local plain, steps, pictures, captions = viewing.scales_of(self.view), json.decode(self.view:text()), {}, {}
  local _, problems = sample.each(self.pool, SHEET_IMAGES, function(picture, name)
    local after = self.view:render(picture)
    local objects = steps.silhouette and after or steps.follow and self.view:silhouette(picture)
    local empty = objects and select(2, objects:range()) == 0
    local before = plain:render(picture, sample.fit(picture, SHEET_PIXELS))
    table.move({ before, after:resize(sample.fit(after, SHEET_PIXELS)) }, 1, 2, #pictures + 1, pictures)
    table.move({ name, empty and "no object found" or "as the model sees it" }, 1, 2, #captions + 1, captions)
    return true
  end)
  for _, problem in ipairs(problems) do
    notify("the view will leave out %s", problem)
  end
  return require "meniscus.plot".sheet(pictures, { captions = captions, columns = 6, width = 1000 })
end

---@return string
function Viewing:__tostring()
  local rows, lines = describe(self.view), { table.unpack(self.notes) }
  lines[#lines + 1] = rows[1] and "The model sees each image through this view:\n" .. text.columns(rows, "l")
    or "The model sees each image whole and unchanged."
  return table.concat(lines, "\n")
end

return viewing
