---@meta meniscus.host.http

---An HTTP server on 127.0.0.1, which works only while `receive` is being called.
---@class mn.host.http
local http = {}

---@param port integer 0 for any that is free
---@param largest_body integer a longer body is cut to one byte more than this
---@return mn.host.Server? server
---@return integer|string port or why there is no server
function http.listen(port, largest_body) end

---@class mn.host.Request
---@field number? integer for the reply
---@field method string
---@field path string with its escapes undone
---@field query table<string, string>
---@field headers table<string, string> by their names in lower case
---@field body string

---@class mn.host.Server
local Server = {}

---Sends and receives what it can, and returns the oldest whole request, if there is one.
---@param milliseconds integer the longest wait
---@return mn.host.Request?
function Server:receive(milliseconds) end

---Whether the client of a request has hung up. The request still needs a reply.
---@param number integer
---@return boolean
function Server:is_abandoned(number) end

---Answers a request, at any time after it was received.
---@param number integer
---@param status integer
---@param headers table<string, string>
---@param body string
function Server:reply(number, status, headers, body) end

---Closes every connection, and stops listening.
function Server:free() end

return http
