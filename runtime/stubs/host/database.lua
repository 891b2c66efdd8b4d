---@meta meniscus.host.database

---SQLite.
---@class mn.host.database
local database = {}

---Opens a database file, making it if need be. A locked one is waited for, up to a minute.
---@param path string
---@return mn.host.Database
function database.open(path) end

---@class mn.host.Database
local Database = {}

---Runs one statement.
---@param sql string
---@param ... string|integer|nil values for its `?` parameters
---@return table<string, any>[] rows by column name
function Database:query(sql, ...) end

---Runs several statements that take no values.
---@param sql string
function Database:execute(sql) end

---Keeps all that the function does, or on any error none of it. Within another, it is part of that one.
---@param work fun()
function Database:transaction(work) end

---Closes the database.
function Database:free() end

return database
