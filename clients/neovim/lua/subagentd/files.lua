---Keeps the editor's buffers and the agents' edits out of each other's way.
local api = vim.api
local daemon = require("subagentd.daemon")

local RELOAD_DELAY_MS = 100

local M = {}

local reported ---@type string[]?
local reload_is_due = false

---@param buffer integer
---@return boolean
function M.is_file(buffer)
  return vim.bo[buffer].buftype == "" and vim.startswith(api.nvim_buf_get_name(buffer), "/")
end

---Tells the daemon which files have unsaved changes, if that has changed. It will not write those.
function M.report_unsaved()
  local paths = {}
  for _, info in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    if M.is_file(info.bufnr) then
      table.insert(paths, info.name)
    end
  end
  if daemon.is_connected() and not vim.deep_equal(paths, reported) then
    reported = paths
    daemon.request("editor/unsaved", { paths = paths }, nil, daemon.report_refusal)
  end
end

---Reads again each file that has changed on disk and has nothing to lose here.
function M.reload()
  reload_is_due = false
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    if info.changed == 0 and M.is_file(info.bufnr) then
      local own = api.nvim_get_option_value("autoread", { buf = info.bufnr })
      vim.bo[info.bufnr].autoread = true
      vim.cmd.checktime({ tostring(info.bufnr), mods = { emsg_silent = true } })
      api.nvim_set_option_value("autoread", own, { buf = info.bufnr })
    end
  end
end

-- Unlike TextChanged, this also follows changes to other buffers than the current one.
api.nvim_create_autocmd(
  "SafeState",
  { group = api.nvim_create_augroup("subagentd.files", {}), callback = M.report_unsaved }
)

daemon.on("connected", function()
  reported = nil
  M.report_unsaved()
end)

-- Commands and merges change files too, and do not say which.
daemon.on("session/event", function(event)
  if (event.type == "tool.finished" or event.type == "turn.finished") and not reload_is_due then
    reload_is_due = true
    vim.defer_fn(M.reload, RELOAD_DELAY_MS)
  end
end)

return M
