---@meta meniscus.host.download

---Downloads. They honour the proxy variables, `CURL_CA_BUNDLE` and `SSL_CERT_FILE`, and stop on Ctrl-C.
---@class mn.host.download
local download = {}

---@class mn.host.DownloadOptions
---@field sha256? string what the file's hash must be
---@field title? string shows progress, in megabytes
---@field patience? integer seconds to wait for a connection or for more bytes; 30 unless given

---Saves a URL as a file, which appears whole and checked or not at all.
---@param url string
---@param path string
---@param options? mn.host.DownloadOptions
---@return true? saved
---@return string? problem
---@return integer? status the server's, or 0 if it gave none
function download.save(url, path, options) end

---The `X-Linked-ETag` of a URL, else its `ETag`, else "".
---@param url string
---@return string? tag
---@return string? problem
---@return integer? status the server's, or 0 if it gave none
function download.tag(url) end

return download
