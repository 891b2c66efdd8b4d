---Turns a request into its response. There is no socket here, so tests can call it with anything.
local embedded = require "meniscus.host.embedded"
local files = require "meniscus.host.files"
local json = require "meniscus.host.json"
local routes = require "meniscus.page.routes"
local text = require "meniscus.text"
local trace = require "meniscus.trace"

local respond = {}

respond.LARGEST_BODY = 1 << 20

---@class mn.Response
---@field status integer
---@field headers table<string, string>
---@field body string

local POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
  .. "img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

local STATIC_TYPES = {
  html = "text/html; charset=utf-8",
  css = "text/css; charset=utf-8",
  js = "text/javascript; charset=utf-8",
  svg = "image/svg+xml",
}

-- With any port, since an SSH tunnel may have another at its near end.
local OWN_HOSTS = { ["127.0.0.1"] = true, ["localhost"] = true, ["[::1]"] = true }

---@param status integer
---@param content_type string
---@param body string
---@return mn.Response
local function response(status, content_type, body)
  local headers = {
    ["Content-Type"] = content_type,
    ["Content-Security-Policy"] = POLICY,
    ["X-Content-Type-Options"] = "nosniff",
    ["Referrer-Policy"] = "same-origin", -- under no-referrer, a browser may send the page's own Origin as "null"
    ["Cross-Origin-Resource-Policy"] = "same-origin",
    ["Cache-Control"] = content_type == "image/png" and "private, max-age=3600" or "no-store",
  }
  return { status = status, headers = headers, body = body }
end

---@param status integer
---@param message string
---@return mn.Response
local function refusal(status, message)
  return response(status, "application/json", json.encode { error = text.valid(message) })
end

---@param data table
---@return mn.Response
local function success(data)
  return response(200, "application/json", json.encode(data))
end

---Calls a function, and turns what it raises into a response. A message with a place in the source was not meant for
---the user, and one that names the project's folder comes from its storage.
---@param desk mn.Desk
---@param work fun(): mn.Response?, mn.Deferred?
---@return mn.Response?
---@return mn.Deferred?
local function guarded(desk, work)
  local done, result, deferred = pcall(work)
  if done then
    return result, deferred
  end
  local problem, folder = trace.bare(result), desk.store.folder
  if problem:find(folder .. "/", 1, true) or problem:find((files.resolve(folder) or folder) .. "/", 1, true) then
    return refusal(503, "the project cannot be read or written now, and nothing was saved: " .. problem)
  end
  return refusal(problem == result and 400 or 500, tostring(result))
end

---Another site's page can make a browser send requests here, but not with our Host and Origin.
---@param headers table<string, string>
---@return boolean
local function is_own(headers)
  local host = headers.host or ""
  return OWN_HOSTS[(host:lower():gsub(":%d+$", ""))] and (not headers.origin or headers.origin == "http://" .. host)
end

---Compares digests, so that timing tells nothing of the secret.
---@param given? string
---@param secret string
---@return boolean
local function is_secret(given, secret)
  return files.digest(given or "") == files.digest(secret)
end

---@param desk mn.Desk
---@return mn.Response
local function redirect(desk)
  local moved = response(307, "text/plain", "")
  moved.headers.Location = "/" .. desk.token .. "/"
  return moved
end

---@param request mn.host.Request
---@return table?
local function body_of(request)
  local is_json = (request.headers["content-type"] or ""):lower():match("^[^; ]*") == "application/json"
  local parsed, body = pcall(json.decode, request.body)
  return is_json and parsed and type(body) == "table" and body or nil
end

---@param desk mn.Desk
---@param request mn.host.Request
---@return mn.Response? response
---@return mn.Deferred? deferred instead, if it takes long: run its work, and then call `respond.finish`
function respond.to(desk, request)
  local token, slash, path = request.path:match("^/([^/]*)(/?)(.*)$")
  if not is_own(request.headers) then
    return refusal(403, "this server answers only its own page, at 127.0.0.1 or localhost")
  elseif desk.ticket and is_secret(token, desk.ticket) then
    desk.ticket = nil
    return redirect(desk)
  elseif not is_secret(token, desk.token) then
    return refusal(403, "open the whole address that `meniscus label` printed; it is another after each start")
  elseif #request.body > respond.LARGEST_BODY then
    return refusal(413, ("a request holds at most %d bytes"):format(respond.LARGEST_BODY))
  elseif slash == "" then
    return redirect(desk)
  end

  path = path == "" and "index.html" or path
  local content_type = request.method == "GET" and STATIC_TYPES[path:match("^[%w_/-]+%.(%l+)$")]
  local content = content_type and embedded.read("lua/meniscus/page/static/" .. path)
  if content then
    return response(200, content_type --[[@as string]], content)
  end

  local stem, id = path:match("^(.*/)(" .. ("[0-9a-f]"):rep(64) .. ")$")
  local route = routes[request.method .. " " .. (stem and stem .. "ID" or path)]
  local given = request.method == "GET" and request.query or body_of(request)
  if not route or path:find("ID$") then
    return refusal(404, "there is no such route")
  elseif not given then
    return refusal(400, "the body must be a JSON object, sent as application/json")
  end
  return guarded(desk, function()
    desk:refresh()
    local item, pool
    if id then
      item, pool = desk:locate(id)
      if not item then
        return refusal(404, "the image is no longer in " .. pool.path)
      end
    end
    local data, deferred = route(desk, given, item, pool)
    return data and success(data), deferred
  end)
end

---@param desk mn.Desk
---@param deferred mn.Deferred
---@param output string of its work
---@param ending string of that work's process
---@return mn.Response
function respond.finish(desk, deferred, output, ending)
  if ending == "failed" then
    return refusal(400, trace.bare(output))
  elseif ending ~= "done" then
    return refusal(500, "the process that read the image ended: " .. ending)
  end
  return guarded(desk, function()
    return deferred.finish and success(deferred.finish(output)) or response(200, deferred.content_type, output)
  end) --[[@as mn.Response]]
end

return respond
