if vim.g.loaded_subagentd then
  return
end
vim.g.loaded_subagentd = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("subagentd needs Neovim 0.11 or later.", vim.log.levels.ERROR)
  return
end

-- Nothing else is loaded, and no daemon is started, until the command is used.
vim.api.nvim_create_user_command("Subagentd", function(command)
  require("subagentd.commands").run(command)
end, {
  nargs = "*",
  range = true,
  desc = "Work with coding subagents",
  complete = function(_, line, column)
    return require("subagentd.commands").complete(line:sub(1, column))
  end,
})

local mapped = [[
  open close toggle add new attach agent mode model handoff
  stop message diff undo redo allow always deny preview
]]
for name in mapped:gmatch("%S+") do
  vim.keymap.set("n", ("<Plug>(subagentd-%s)"):format(name), ("<Cmd>Subagentd %s<CR>"):format(name))
end
vim.keymap.set("x", "<Plug>(subagentd-add)", function()
  require("subagentd.commands").add_selection()
end)
