---Proposes a view from a sample of a pool. It changes nothing unless the images are plainly a few objects on a
---smooth background, or carry a banner, since brightness and texture may be just what tells the classes apart.
local find_banner = require "meniscus.viewing.banner"
local image = require "meniscus.image"
local sample = require "meniscus.viewing.sample"
local tensor = require "meniscus.tensor"
local views = require "meniscus.view"

local WORKING_PIXELS = 1 << 19

-- A frame is plain if its objects have this contrast, this far above the noise, and cover at most this share.
local LEAST_CONTRAST, CLEAR_OF_NOISE, MOST_COVER = 0.3, 12, 0.25

-- The faintest object that counts, such as a satellite out of focus, against the usual strongest.
local FAINTEST = 0.16

-- As a share of the frame's short side: the first guess at the rig's width, and the least.
local USUAL_RIG, LEAST_RIG = 0.1, 0.02

---@param list any[]
---@param share number
---@param value fun(entry: any): number
---@return number
local function quantile(list, share, value)
  local values = {}
  for index, entry in ipairs(list) do
    values[index] = value(entry)
  end
  return tensor(values):quantile(share) --[[@as number]]
end

---Looks for objects in each picture.
---@param pictures mn.Image[]
---@param steps mn.ViewSteps
---@param earlier? table a survey that differed only in its polarity, whose frames stand where they have this one
---@return table survey a list of the plain frames, with `all` of the frames and the `steps`
local function survey(pictures, steps, earlier)
  local view, plain = views.new():with(steps), { all = {}, steps = steps }
  for index, picture in ipairs(pictures) do
    local frame = earlier and earlier.all[index]
    if not frame or frame.facts.polarity ~= steps.polarity then
      local mask, facts = view:objects(picture)
      frame = { mask = mask, facts = facts, objects = mask:measure() }
    end
    local facts = frame.facts
    local clear = facts.contrast > math.max(LEAST_CONTRAST, CLEAR_OF_NOISE * facts.noise)
    if clear and frame.objects.area:sum() < MOST_COVER * facts.area then
      plain[#plain + 1] = frame
    end
    plain.all[index] = frame
  end
  return plain
end

---The polarity that most frames show by themselves. A dark nozzle may outvote bright drops, so if no objects go
---with it, the other gets its turn.
local function survey_best(pictures, steps, polarity)
  local function under(wanted, earlier)
    return survey(pictures, { region = steps.region, rig = steps.rig, polarity = wanted }, earlier)
  end
  local first = under(polarity)
  local dark = quantile(first.all, 0.5, function(frame)
    return frame.facts.polarity == "dark" and 1 or 0
  end) >= 0.5
  local best = under(dark and "dark" or "bright", first)
  if polarity or 2 * #best >= #pictures then
    return best
  end
  local other = under(dark and "bright" or "dark", first)
  return #other > #best and other or best
end

---The widest that a mask's objects are along one edge of the region.
local function edge_contact(mask, region)
  local left, top, width, height = table.unpack(region)
  local widest = 0
  for _, edge in ipairs {
    { left, top, width, 1 },
    { left, top + height - 1, width, 1 },
    { left, top, 1, height },
    { left + width - 1, top, 1, height },
  } do
    local lengths = mask:crop(table.unpack(edge)):measure().area
    widest = #lengths > 0 and math.max(widest, lengths:max()) or widest
  end
  return widest
end

---The least width of the rig, if nearly every frame has one. A needle escapes the first guess, and is told from a
---jet that enters the frame by being nearly as wide as its drops.
local function rig_width(plain, short_side)
  local thickness = quantile(plain, 0.9, function(frame)
    return frame.objects.thickness:max()
  end)
  local contact = quantile(plain.all, 0.1, function(frame)
    return edge_contact(frame.mask, plain.steps.region)
  end)
  local erased = quantile(plain.all, 0.1, function(frame)
    return frame.facts.rig
  end)
  if contact > math.max(0.4 * thickness, LEAST_RIG * short_side) then
    return math.min(0.7 * contact, plain.steps.rig)
  end
  return erased > 0 and plain.steps.rig or nil
end

---A mask over the specks that are in the same place in every frame, such as dust on the sensor.
---@return mn.Image? mask
local function mask_dust(plain)
  local first, mask = plain.all[1], nil
  local width, height = first.mask:size()
  local small = 0.2 * quantile(plain, 0.5, function(frame)
    return frame.objects.area:max()
  end)
  for index = 1, #plain.all >= 8 and math.min(#first.objects.area, 100) or 0 do
    local speck, sightings = {}, 0
    for _, name in ipairs { "x", "y", "area", "feret" } do
      speck[name] = first.objects[name][index]
    end
    for _, frame in ipairs(plain.all) do
      local near = ((frame.objects.x - speck.x) ^ 2 + (frame.objects.y - speck.y) ^ 2):lt(1)
      sightings = sightings + math.min(near:sum(), 1)
    end
    if speck.area < small and sightings >= 0.9 * #plain.all then
      local reach = speck.feret / 2 + 2
      local rows = (tensor.range(0, height - 1) - speck.y):abs():le(reach)
      mask = (mask or 1) * (1 - rows:outer((tensor.range(0, width - 1) - speck.x):abs():le(reach)))
    end
  end
  return mask and image.from_tensor(255 * mask, "u8")
end

---A crop that holds the objects of most frames, if that is much less than the frame.
---@return number[]? size
local function crop_size(plain, region)
  local function extent(start, length)
    return 1.25 * quantile(plain, 0.75, function(frame)
      return (frame.objects[start] + frame.objects[length]):max() - frame.objects[start]:min()
    end)
  end
  local width, height = extent("left", "width"), extent("top", "height")
  width, height = math.max(width, height / 2, 32), math.max(height, width / 2, 32)
  return width * height < 0.5 * region[3] * region[4] and { width, height } or nil
end

---@class mn.ProposalOptions
---@field count integer how many images to look at
---@field polarity? "dark"|"bright" if the user has said

---@param pool mn.Pool
---@param scales mn.View with no steps
---@param options mn.ProposalOptions
---@return mn.ViewSteps steps
---@return string[] notes on what was found
local function propose(pool, scales, options)
  local pictures = sample.frames(pool, options.count, function(picture)
    local grey = scales:render(picture, sample.fit(picture, WORKING_PIXELS)):grey()
    return image.from_tensor(grey:to_tensor(), "u8")
  end)
  if #pictures <= 0.5 * pictures.read then
    return {}, { "The images differ in size, so they are not frames of one camera, and nothing is proposed." }
  end
  local width, height = pictures[1]:size()
  local zoom, steps, notes = pictures.height / height, {}, {}
  if #pictures < pictures.read then
    notes[1] = ("The images differ in size. This view is for those of %dx%d."):format(pictures.width, pictures.height)
  end

  local top, bottom = find_banner(pictures)
  local region = { 0, top, width, height - top - bottom }
  if top + bottom > 0 then
    local first, last = math.ceil(top * zoom), math.floor((height - bottom) * zoom)
    steps.region = { 0, first, pictures.width, last - first }
    notes[#notes + 1] = "The images have a banner, which is cropped off."
  end

  local short_side = math.min(region[3], region[4])
  local plain = survey_best(pictures, { region = region, rig = math.ceil(USUAL_RIG * short_side) }, options.polarity)
  local rig = plain[1] and rig_width(plain, short_side)
  -- Between events a camera sees only its rig, so with one, fewer frames need to show objects.
  if #plain < (rig and 0.2 or 0.75) * #pictures then
    notes[#notes + 1] = "They do not show a few clear objects on a smooth background, so the picture is left as it is."
    return steps, notes
  end

  local dust = mask_dust(plain)
  if dust or rig ~= plain.steps.rig then
    local again = { region = region, polarity = plain.steps.polarity, rig = rig and math.ceil(rig), mask = dust }
    local found = survey(pictures, again)
    plain = found[1] and found or plain
  end
  local crop = crop_size(plain, region)
  notes[#notes + 1] = ("%d of %d images show clear objects on a smooth background."):format(#plain, #pictures)
  steps.mask = dust and dust:resize(pictures.width, pictures.height)
  steps.polarity, steps.rig = plain.steps.polarity, rig and math.ceil(rig * zoom)
  steps.threshold = math.floor(100 * FAINTEST * quantile(plain, 0.5, function(shown)
    return shown.facts.contrast
  end) + 0.5) / 100
  steps.flatten, steps.silhouette = true, true
  crop = crop and { math.ceil(crop[1] * zoom), math.ceil(crop[2] * zoom) }
  steps.follow = crop and math.max(crop[1], crop[2]) <= views.LONGEST_CROP and crop or nil
  return steps, notes
end

return propose
