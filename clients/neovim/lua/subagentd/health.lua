local config = require("subagentd.config")

local PATIENCE_MS = 10000

local M = {}

---@param method string
---@param params? table
---@return table? reply If there is none, the fault has been reported.
local function call(method, params)
  local command = config.command("rpc", method, vim.json.encode(params or vim.empty_dict()))
  local ended = vim.system(command, { text = true }):wait(PATIENCE_MS)
  if ended.code == 0 then
    return vim.json.decode(ended.stdout)
  end
  vim.health.error(("%s failed: %s"):format(method, vim.trim(ended.stderr or "")))
end

local function check_workspace()
  local here = { workspace = vim.fn.getcwd() }
  vim.health.start("Workspace " .. here.workspace)
  local catalog = call("agent/list", here)
  if catalog then
    vim.health.ok(("%d agents"):format(#catalog.agents))
    for _, each in ipairs(catalog.diagnostics) do
      local report = ({ error = vim.health.error, warning = vim.health.warn })[each.severity] or vim.health.info
      report(("%s:%d: %s"):format(each.path, each.line, each.message))
    end
  end
  local grants = call("workspace/grants", here)
  if grants and #grants.waiting > 0 then
    vim.health.warn("Its files ask for grants that you have not trusted.", "Review them with :Subagentd trust")
  end
end

function M.check()
  vim.health.start("Daemon")
  local problem = config.check()
  if problem then
    return vim.health.error(problem)
  end
  local program = config.get().cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error("Cannot find the program " .. program, "Put it on PATH, or see :help subagentd-options")
  end
  local status = call("daemon/status")
  if not status then
    return
  end
  vim.health.ok(("subagentd %s is running. Its log is %s"):format(status.version, status.logFile))
  local survey = call("setup/survey")
  if survey and survey.model then
    vim.health.ok("Model: " .. survey.model)
  elseif survey then
    vim.health.error("No model is set up.", "Run :Subagentd setup")
  end
  check_workspace()
end

return M
