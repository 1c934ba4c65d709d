---@class subagentd.Options
---@field cmd? string[] The program, and whatever comes before its command.
---@field width? integer Of the panel, in columns.
---@field side? "left"|"right"

local defaults = { cmd = { "subagentd" }, width = 64, side = "right" }

local M = {}

---@return string? problem With `vim.g.subagentd`.
function M.check()
  local given = vim.g.subagentd or {}
  if type(given) ~= "table" then
    return "vim.g.subagentd must be a table."
  end
  for name in pairs(given) do
    if defaults[name] == nil then
      return ("vim.g.subagentd has no option %q. There are cmd, side and width."):format(name)
    end
  end
  local options = M.get()
  if not vim.islist(options.cmd) or type(options.cmd[1]) ~= "string" then
    return 'vim.g.subagentd.cmd must be a list, such as { "subagentd" }.'
  elseif type(options.width) ~= "number" or options.width % 1 ~= 0 or options.width < 20 then
    return "vim.g.subagentd.width must be a whole number of columns, from 20."
  elseif options.side ~= "left" and options.side ~= "right" then
    return 'vim.g.subagentd.side must be "left" or "right".'
  end
end

---@return { cmd: string[], width: integer, side: "left"|"right" }
function M.get()
  return vim.tbl_extend("force", defaults, vim.g.subagentd or {})
end

---@param ... string
---@return string[]
function M.command(...)
  return vim.list_extend(vim.list_slice(M.get().cmd), { ... })
end

return M
