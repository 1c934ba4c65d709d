---The buffer in which a prompt is written, and what is attached to it.
local api = vim.api
local completion = require("subagentd.completion")
local files = require("subagentd.files")
local scratch = require("subagentd.scratch")
local session = require("subagentd.session")
local text = require("subagentd.text")

local M = { on_send = function() end }

local attachments = {} ---@type { path: string, text?: string }[]

---@param list table[]
local function set_attachments(list)
  attachments = list
  local names = vim.tbl_map(function(attachment)
    return "+ " .. text.one_line(vim.fs.basename(attachment.path))
  end, list)
  vim.b[M.buffer()].subagentd_attached = table.concat(names, " ")
  vim.cmd("redrawstatus!")
end

---@return string
local function written()
  return table.concat(api.nvim_buf_get_lines(M.buffer(), 0, -1, true), "\n")
end

---Puts text before whatever is written already.
---@param prompt string
function M.prefill(prompt)
  api.nvim_buf_set_lines(M.buffer(), 0, written() == "" and -1 or 0, true, text.lines(prompt))
end

---Sends it with the attachments. If the daemon does not take it, both come back to the prompt buffer.
---@param prompt string
function M.send(prompt)
  local sent = attachments
  set_attachments({})
  files.report_unsaved()
  session.prompt(prompt, sent, function()
    M.prefill(prompt)
    set_attachments(vim.list_extend(sent, attachments))
  end)
  M.on_send()
end

local function submit()
  local prompt = written()
  if vim.trim(prompt) ~= "" or #attachments > 0 then
    api.nvim_buf_set_lines(M.buffer(), 0, -1, true, {})
    M.send(prompt)
  end
end

M.buffer = scratch.lasting("prompt", {
  ["<CR>"] = submit,
  gx = function()
    set_attachments({})
  end,
}, function(buffer)
  vim.bo[buffer].modifiable = true
  vim.bo[buffer].undolevels = vim.go.undolevels
  vim.bo[buffer].textwidth = 0
  completion.enable(buffer)
  vim.keymap.set("i", "<Plug>(subagentd-submit)", submit, { buffer = buffer })
  vim.keymap.set("i", "<CR>", function()
    return vim.fn.complete_info({ "selected" }).selected >= 0 and "<C-y>" or "<C-g>u<Plug>(subagentd-submit)"
  end, { buffer = buffer, expr = true })
end)

---Attaches part or all of the current buffer, as it is in the editor.
---@param range? [integer, integer] The first and last line.
---@param lines? string[] By default, those lines whole.
function M.attach(range, lines)
  local name = api.nvim_buf_get_name(0)
  local path = name == "" and "unnamed" or vim.fs.relpath(session.workspace(), name) or name
  if range then
    path = ("%s:%d-%d"):format(path, range[1], range[2])
    lines = lines or api.nvim_buf_get_lines(0, range[1] - 1, range[2], true)
  elseif vim.bo.modified or not files.is_file(0) then
    lines = api.nvim_buf_get_lines(0, 0, -1, true)
  end
  set_attachments(vim.list_extend(attachments, { { path = path, text = lines and table.concat(lines, "\n") } }))
end

return M
