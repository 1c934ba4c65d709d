---Shows and undoes what a session and its subagents changed.
local compare = require("subagentd.compare")
local daemon = require("subagentd.daemon")
local files = require("subagentd.files")
local text = require("subagentd.text")

local M = {}

---@param node subagentd.Node
---@param on_done fun(changed: { path: string, diff: string }[])
---@param so_far? table[]
---@param cursor? string
local function list(node, on_done, so_far, cursor)
  daemon.request("session/diff", { sessionId = node.id, cursor = cursor }, function(page)
    local changed = vim.list_extend(so_far or {}, page.files)
    if page.nextCursor then
      list(node, on_done, changed, page.nextCursor)
    elseif #changed == 0 then
      text.notify(node.agent .. " has no changes.")
    else
      on_done(changed)
    end
  end)
end

---@param node subagentd.Node
function M.diff(node)
  list(node, function(changed)
    local lines, paths = {}, {}
    for _, file in ipairs(changed) do
      for _, line in ipairs(text.lines(file.diff)) do
        table.insert(lines, line)
        table.insert(paths, file.path)
      end
    end
    local function side_by_side()
      daemon.request("session/compare", { sessionId = node.id, path = paths[vim.fn.line(".")] }, function(file)
        compare.versions(file, {}, "q close")
      end)
    end
    local title = ("Changes by %s · Enter side by side · q close"):format(node.agent)
    compare.open({ { name = "changes", lines = lines, filetype = "diff", title = title } }, { ["<CR>"] = side_by_side })
  end)
end

---@param node subagentd.Node
---@param redo boolean
local function revert(node, redo)
  files.report_unsaved()
  daemon.request("session/undo", { sessionId = node.id, redo = redo }, function(outcome)
    files.reload()
    local done = #outcome.reverted > 0 and table.concat(outcome.reverted, ", ") or "nothing"
    local message = (redo and "Restored %s." or "Reverted %s."):format(done)
    if #outcome.conflicts > 0 then
      local conflicts = table.concat(outcome.conflicts, ", ")
      return text.notify(("%s Changed since, and left alone: %s."):format(message, conflicts), vim.log.levels.WARN)
    end
    text.notify(message)
  end)
end

---@param node subagentd.Node
function M.undo(node)
  local question = text.one_line(("Undo the changes by %s?"):format(node.agent))
  vim.ui.select({ "Undo them", "Keep them" }, { prompt = question }, function(_, index)
    if index == 1 then
      revert(node, false)
    end
  end)
end

---@param node subagentd.Node
function M.redo(node)
  revert(node, true)
end

return M
