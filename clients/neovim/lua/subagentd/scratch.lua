---The plugin's own buffers and windows.
local api = vim.api

local namespace = api.nvim_create_namespace("subagentd")

local HIGHLIGHTS = {
  Added = "Added",
  Agent = "Function",
  Code = "String",
  Dim = "Comment",
  Done = "DiagnosticOk",
  Error = "DiagnosticError",
  Heading = "Title",
  Key = "Special",
  Removed = "Removed",
  Running = "DiagnosticInfo",
  Tool = "Comment",
  User = "Statement",
  Warning = "DiagnosticWarn",
}
for name, link in pairs(HIGHLIGHTS) do
  api.nvim_set_hl(0, "Subagentd" .. name, { link = link, default = true })
end

local PLAIN_WINDOW = {
  breakindent = true,
  breakindentopt = "list:2",
  colorcolumn = "",
  cursorbind = false,
  diff = false,
  fillchars = "eob: ",
  foldcolumn = "0",
  foldenable = false,
  linebreak = true,
  list = false,
  number = false,
  relativenumber = false,
  scrollbind = false,
  scrolloff = 0,
  signcolumn = "no",
  smoothscroll = true,
  spell = false,
  statuscolumn = "",
  winfixwidth = true,
  wrap = true,
}

---@alias subagentd.Keys table<string, string|function>

local M = {}

M.ANSWER_KEYS = {
  ga = "<Plug>(subagentd-allow)",
  gA = "<Plug>(subagentd-always)",
  gr = "<Plug>(subagentd-deny)",
  gR = ":Subagentd deny ",
}

M.PANEL_KEYS = vim.tbl_extend("error", M.ANSWER_KEYS, {
  gd = "<Plug>(subagentd-preview)",
  gh = "<Plug>(subagentd-handoff)",
  ["g?"] = "<Cmd>help subagentd-keys<CR>",
  ["<C-c>"] = "<Cmd>Subagentd stop all<CR>",
})

---@param name string
---@param keys subagentd.Keys For Normal mode.
---@return integer buffer
function M.create(name, keys)
  local buffer = api.nvim_create_buf(false, true)
  api.nvim_buf_set_name(buffer, ("subagentd://%d/%s"):format(buffer, name))
  vim.bo[buffer].modeline = false -- A model writes what these buffers hold.
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].undolevels = -1
  vim.bo[buffer].formatlistpat = [[^\s*[-*!❯│✗] ]] -- What wraps hangs under the text, and not under its mark.
  for key, action in pairs(keys) do
    vim.keymap.set("n", key, action, { buffer = buffer, nowait = true })
  end
  return buffer
end

---@param name string
---@param keys subagentd.Keys
---@param on_created? fun(buffer: integer)
---@return fun(): integer # Gives one of the panel's buffers, which is made anew if the user has deleted it.
function M.lasting(name, keys, on_created)
  local buffer = -1
  return function()
    if not api.nvim_buf_is_loaded(buffer) then
      buffer = M.create(name, vim.tbl_extend("force", M.PANEL_KEYS, keys))
      if on_created then
        on_created(buffer)
      end
      vim.bo[buffer].filetype = "subagentd-" .. name
    end
    return buffer
  end
end

---@param buffer integer
---@return integer? window In this tab page.
function M.window_of(buffer)
  local window = vim.fn.bufwinid(buffer)
  return window ~= -1 and window or nil
end

---Opens a window without entering it.
---@param buffer integer
---@param place vim.api.keyset.win_config
---@param winbar string
---@return integer window
function M.split(buffer, place, winbar)
  local window = api.nvim_open_win(buffer, false, place)
  local own = { winbar = winbar, statusline = " ", winfixheight = place.height ~= nil }
  for name, value in pairs(vim.tbl_extend("error", PLAIN_WINDOW, own)) do
    vim.wo[window][0][name] = value
  end
  return window
end

---@param buffer integer
---@param first integer From 0.
---@param after integer
---@param texts string[]
function M.set_text(buffer, first, after, texts)
  vim.bo[buffer].modifiable = true
  api.nvim_buf_set_lines(buffer, first, after, true, texts)
  vim.bo[buffer].modifiable = false
end

---@param buffer integer
---@param first integer From 0.
---@param after integer
---@param lines subagentd.Line[]
function M.paint(buffer, first, after, lines)
  local texts, spans = {}, {}
  for index, line in ipairs(lines) do
    local joined = ""
    for _, chunk in ipairs(line.chunks) do
      if chunk[2] then
        table.insert(spans, { row = first + index - 1, from = #joined, to = #joined + #chunk[1], group = chunk[2] })
      end
      joined = joined .. chunk[1]
    end
    texts[index] = joined
  end
  if after ~= first then
    api.nvim_buf_clear_namespace(buffer, namespace, first, after)
  end
  M.set_text(buffer, first, after, texts)
  for _, span in ipairs(spans) do
    local options = { end_col = span.to, end_right_gravity = true, hl_group = "Subagentd" .. span.group }
    api.nvim_buf_set_extmark(buffer, namespace, span.row, span.from, options)
  end
end

return M
