---Shows text in a tab page of its own, which `q` closes.
local api = vim.api
local scratch = require("subagentd.scratch")
local text = require("subagentd.text")

local M = {}

---@param buffers integer[]
function M.close(buffers)
  local was_here = vim.list_contains(buffers, api.nvim_get_current_buf())
  local origin = was_here and vim.t.subagentd_origin
  for _, buffer in ipairs(buffers) do
    if api.nvim_buf_is_valid(buffer) then
      api.nvim_buf_delete(buffer, { force = true })
    end
  end
  if origin then
    vim.fn.win_gotoid(origin)
  end
end

---@param pages { name: string, lines: string[], filetype?: string, title: string }[] From left to right.
---@param keys subagentd.Keys
---@return integer[] buffers
function M.open(pages, keys)
  local buffers, origin = {}, api.nvim_get_current_win()
  keys = vim.tbl_extend("error", keys, {
    q = function()
      M.close(buffers)
    end,
  })
  for index, page in ipairs(pages) do
    local buffer = scratch.create(page.name, keys)
    buffers[index] = buffer
    scratch.set_text(buffer, 0, -1, page.lines)
    vim.cmd((index == 1 and "tab" or "vertical rightbelow") .. " sbuffer " .. buffer)
    vim.b.subagentd_title = text.one_line(page.title)
    vim.wo[0][0].winbar = " %{b:subagentd_title}"
    vim.bo.bufhidden = "wipe"
    vim.bo.filetype = page.filetype or ""
    if #pages > 1 then
      vim.cmd.diffthis()
    end
  end
  vim.t.subagentd_origin = origin
  return buffers
end

---Two versions of a file, in the editor's own diff mode.
---@param file { path: string, before: string, after: string }
---@param keys subagentd.Keys
---@param hint string
---@return integer[] buffers
function M.versions(file, keys, hint)
  local name, filetype = vim.fs.basename(file.path), vim.filetype.match({ filename = file.path })
  return M.open({
    {
      name = name,
      lines = text.lines(file.before),
      filetype = filetype,
      title = "before: " .. vim.fn.fnamemodify(file.path, ":."),
    },
    { name = name, lines = text.lines(file.after), filetype = filetype, title = "after · " .. hint },
  }, keys)
end

return M
