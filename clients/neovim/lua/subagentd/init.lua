local M = {}

---The same as setting `vim.g.subagentd`, for plugin managers that call it. The plugin works without it.
---@param options? subagentd.Options
function M.setup(options)
  vim.g.subagentd = options
end

---A few words for a status line, such as "3 running, 1 waiting". Never a model's text.
---@return string
function M.status()
  return package.loaded["subagentd.session"] and require("subagentd.session").status() or ""
end

return M
