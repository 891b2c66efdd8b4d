-- The default decoder: a walk as a sentence. Copy it to word sentences another way.
local lists = require "meniscus.lists"
local words = require "meniscus.ontology.words"

local VERBS = lists.set "is are has have can may affects causes contains exhibits forms includes induces influences \z
  involves looks appears makes occurs presents produces requires resembles shows uses lies runs overlaps \z
  predicts provides"
local PREPOSITIONS =
  lists.set "about along around as at between by for from in inside into like near of on to with within"

---"has zigzag shape", "is caused by heat", "exhibits cracking".
---@param relation string
---@param value string|number|boolean
---@return string
local function predicate(relation, value)
  local first, last = relation:lower():match("^%S+"), relation:lower():match("%S+$")
  local is_verb = VERBS[first] or value ~= true and VERBS[last]
    or PREPOSITIONS[last] and first ~= last and first:find("[^s]s$")
  local is_noun = not is_verb and not PREPOSITIONS[last] and not PREPOSITIONS[first]
  local phrase = is_verb and relation or (is_noun and "has " or "is ") .. relation
  if value == true then
    return (is_noun and relation:find("^%S+[^e]ed %S")) and "is " .. relation or phrase
  elseif type(value) == "number" then
    return ("%s %g"):format(phrase, value)
  elseif not is_noun then
    return phrase .. " " .. value
  end
  -- A word or two go before the noun, as adjectives do; a longer phrase cannot.
  local _, spaces = tostring(value):gsub(" or ", "/"):gsub(" ", "")
  return spaces < 2 and ("has %s %s"):format(value, relation) or ("has, as its %s, %s"):format(relation, value)
end

---@param step mn.Attribute
---@return string
local function clause(step)
  local clauses, rest = {}, step.relation
  for link, after in step.relation:gmatch("(.-)" .. words.CHAIN .. "()") do
    clauses[#clauses + 1], rest = predicate(link, "something"), step.relation:sub(after)
  end
  clauses[#clauses + 1] = predicate(rest, step.value)
  return table.concat(clauses, " that ")
end

---@type mn.Decoder
return function(subject, steps)
  local clauses = {}
  for _, step in ipairs(steps) do
    if step.value == false then
      break
    end
    clauses[#clauses + 1] = clause(step)
  end
  -- A lone word that is ticked may be a noun or an adjective, so it gets no verb.
  local first = steps[1]
  local sentence = first.relation == words.DESCRIPTION and subject .. ": " .. first.value
    or first.value == true and not first.relation:find(" ") and subject .. ": " .. first.relation
    or clauses[1] and subject .. " " .. table.concat(clauses, ", which ")
  return sentence and sentence:gsub("^[a-z]", string.upper) .. (sentence:find("[.!?]$") and "" or ".")
end
