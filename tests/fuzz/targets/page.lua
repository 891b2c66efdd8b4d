-- The page's requests, with no socket and no workers. An input is a visit to a fresh copy of one project.
local Desk = require "meniscus.page.desk"
local Store = require "meniscus.project.store"
local fixtures = require "fixtures"
local json = require "meniscus.host.json"
local location = require "meniscus.project.location"
local mn = require "meniscus"
local pictures = require "meniscus.page.pictures"
local respond = require "meniscus.page.respond"
local support = require "support"
local trace = require "meniscus.trace"

-- A line for each request: its method, address, headers as NAME=VALUE, and body. $0 is the token, and $1 to $9 are ids.
local VISITS = {
  "GET /$0\nGET /$0/\nGET main.js host=localhost:1 origin=http://localhost:1\nGET api/state\nGET api/queue",
  'POST api/answer {"action":"a-1","answers":[{"id":"$3","label":"pore"},{"id":"$1","label":"can\'t tell"}]}\n'
    .. 'POST api/undo content-type=application/json;charset=utf-8 {"action":"a-1"}\nGET api/state',
  'POST api/class/add {"name":"pit"}\nPOST api/class/rename {"from":"crack","to":"tear"}\n'
    .. 'POST api/class/merge {"from":"pit","into":"pore"}',
  'POST api/region {"region":[1,2,20,16]}\nGET image/$2?as=model&size=16\nPOST api/region {"region":false}',
  "GET image/$1?size=64&black=10&white=200.5\nGET api/item/$1\nGET api/neighbours/$4",
  "GET api/grid?class=pore\nGET api/map\nGET api/review\nGET api/unfamiliar\nGET api/evidence/$3",
  'POST api/download {"kind":"labels"}\nGET api/download?kind=model\nGET download?kind=record',
  'POST api/audit/answer {"action":"b","new_class":true,"answers":[{"id":"$9","label":"crack"}]}\nGET api/audit\n'
    .. 'POST api/audit/start {"count":2,"other_day":false}\nGET api/state',
}

local folder = support.folder()
for frame = 1, 9 do
  mn.image.from_tensor(mn.random(frame):uniform(24, 32) * 255, "u8"):save(("%s/frame_%d.png"):format(folder, frame))
end
local project = mn.open(folder, { encoder = "shape", project = support.folder() })
local pool, database = project.pool, project.store.folder .. location.DATABASE
project:teach { ["frame_1.png"] = "crack", ["frame_2.png"] = "pore" }
local drawn = select(2, fixtures.notices(project.audit, project, { count = 2 })):pending()
local saved = support.read(database)

-- Whichever two the audit drew come last.
local ids = { [8] = drawn[1].item, [9] = drawn[2].item }
local place = 0
for _, id in ipairs(pool:ids(mn.indices.range(#pool))) do
  if id ~= ids[8] and id ~= ids[9] then
    place = place + 1
    ids[place] = id
  end
end

local listed = { { id = ids[3], predicted = "pore" }, { id = ids[4] } }
local NOTES = {
  queue = { items = listed, revision = 1, images = #pool },
  grid = { value = { pore = { items = listed, total = 2 } } },
  map = { value = listed },
  review = { value = listed },
  unfamiliar = { value = { listed } },
}

-- A picture goes to standard output, which in the server is a pipe.
local render, picture_path = pictures.render, support.folder() .. "/picture.png"
rawset(pictures, "render", function(...)
  render(...):save(picture_path)
  return { save = function() end }
end)

local function request_of(line, token)
  ids[0] = token
  line = line:gsub("%$(%d)", function(digit)
    return ids[tonumber(digit)]
  end)
  local method, path, query, rest = line:match("^(%S*) *([^ ?]*)%??(%S*)(.*)")
  local request = { method = method, path = path:find("^/") and path or "/" .. token .. "/" .. path, query = {} }
  request.headers = { host = "127.0.0.1:8642", ["content-type"] = "application/json" }
  for key, value in query:gmatch("([^&=]+)=?([^&]*)") do
    request.query[key] = value
  end
  request.body = rest:gsub(" ([%l-]+)=(%S*)", function(name, value)
    request.headers[name] = value
    return ""
  end)
  return request
end

local function read(visit)
  support.write(database, saved)
  local store = Store.open(project.store.folder)
  local _ <close> = store.database
  local desk, refusal = Desk.new(store, pool, "tester", 8642), nil
  for name, note in pairs(NOTES) do
    desk.board:put(name, note)
  end
  support.write(desk.board:path("record.html"), "<!DOCTYPE html>")
  for line in visit:gmatch("[^\n]+") do
    local response, deferred = respond.to(desk, request_of(line, desk.token))
    if deferred then
      local done, output = xpcall(deferred.work, trace.locate)
      response = respond.finish(desk, deferred, output or "", done and "done" or "failed")
    end
    assert(response and response.status < 500, response and response.body)
    refusal = response.status >= 400 and (refusal or "") .. json.decode(response.body).error .. "\n" or refusal
  end
  return refusal and error(refusal, 0)
end

return { visit = { seeds = VISITS, read = read } }
