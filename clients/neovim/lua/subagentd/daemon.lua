---The one connection to the daemon. It is made at first use, and made again when it is lost.
local config = require("subagentd.config")
local text = require("subagentd.text")

---@alias subagentd.Error { code?: integer, message: string } It has no code if the daemon never answered.

local RETRY_DELAYS_MS = { 100, 500, 1000, 2000, 5000, 10000 }

local M = {}

local client ---@type vim.lsp.rpc.PublicClient?
local retries = #RETRY_DELAYS_MS -- What has never worked is not retried.
local unanswered = {} ---@type table<table, fun(error: subagentd.Error)>
local listeners = vim.defaulttable(function()
  return {}
end)

---@param name string
---@param params? table
local function emit(name, params)
  for _, listener in ipairs(listeners[name]) do
    listener(params)
  end
end

---@param message string
local function fail_unanswered(message)
  local failed = unanswered
  unanswered = {}
  for _, on_error in pairs(failed) do
    on_error({ message = message })
  end
end

local function on_exit()
  client = nil
  if vim.v.exiting ~= vim.NIL then
    return
  end
  fail_unanswered("The daemon cannot be reached. See :checkhealth subagentd")
  emit("disconnected")
  retries = retries + 1
  if RETRY_DELAYS_MS[retries] then
    vim.defer_fn(M.connect, RETRY_DELAYS_MS[retries])
  end
end

---@return string? problem
function M.connect()
  if client then
    return
  end
  local command = config.command("stdio")
  if vim.fn.executable(command[1]) == 0 then
    return ("Cannot find the program %s. Put it on PATH, or see :help subagentd-options"):format(command[1])
  end
  client = vim.lsp.rpc.start(command, {
    notification = emit,
    server_request = function() end, -- The daemon sends none.
    on_exit = vim.schedule_wrap(on_exit),
    -- A message that the daemon could not read is refused with no id, so it may be any of those that wait.
    on_error = function(_, cause)
      fail_unanswered(type(cause) == "table" and vim.tbl_get(cause, "error", "message") or vim.inspect(cause))
    end,
  })
  emit("connected")
end

---@return boolean
function M.is_connected()
  return client ~= nil
end

---@param name string A notification's method, "connected" or "disconnected".
---@param listener fun(params: table)
function M.on(name, listener)
  table.insert(listeners[name], listener)
end

---@param error subagentd.Error
function M.report(error)
  text.notify(error.message, vim.log.levels.ERROR)
end

---For requests that are sent again on reconnecting.
---@param error subagentd.Error
function M.report_refusal(error)
  if error.code then
    M.report(error)
  end
end

---@param value any
---@return any
local function sendable(value)
  if type(value) == "table" then
    return vim.tbl_map(sendable, value)
  end
  return type(value) == "string" and text.as_utf8(value) or value
end

---@param method string
---@param params table
---@param on_result? fun(result: table)
---@param on_error? fun(error: subagentd.Error) By default the user is told.
function M.request(method, params, on_result, on_error)
  on_error = on_error or M.report
  local problem = M.connect()
  if not client then
    return on_error({ message = problem or "" })
  end
  local ticket = {}
  unanswered[ticket] = on_error
  client.request(method, sendable(params), function(error, result)
    retries = 0
    if not unanswered[ticket] then
      return
    end
    unanswered[ticket] = nil
    if error then
      on_error(error --[[@as subagentd.Error]])
    elseif on_result then
      on_result(result)
    end
  end)
end

return M
