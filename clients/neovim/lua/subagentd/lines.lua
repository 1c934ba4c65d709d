---Lines of highlighted text. Colour is given by position and never by pattern, so no text can pass for ours.
local text = require("subagentd.text")

local MOST_CHUNKS = 200

---@alias subagentd.Chunk [string, string?] Text, and its highlight group without the prefix.

---@class subagentd.Line
---@field chunks subagentd.Chunk[]
---@field node? subagentd.Node
---@field item? subagentd.Item

---@class subagentd.Lines
---@field list subagentd.Line[]
---@field indent string For the lines that are added next, as are `node` and `item`.
---@field node? subagentd.Node
---@field item? subagentd.Item
local Lines = {}
Lines.__index = Lines

---@return subagentd.Lines
function Lines.new()
  return setmetatable({ list = {}, indent = "" }, Lines)
end

---@param ... subagentd.Chunk
function Lines:add(...)
  table.insert(self.list, { chunks = { ... and { self.indent }, ... }, node = self.node, item = self.item })
end

---@param body string
---@param group? string
---@param mark? subagentd.Chunk Two columns, before the first line.
function Lines:paragraph(body, group, mark)
  for index, line in ipairs(text.lines(body)) do
    self:add(index == 1 and mark or { "  " }, { line, group })
  end
end

---@param body string
---@param group? string
function Lines:quote(body, group)
  for _, line in ipairs(text.lines(body)) do
    self:add({ "  │ ", "Dim" }, { line, group })
  end
end

---@param input? table A call's arguments.
function Lines:arguments(input)
  for name, value in vim.spairs(input or {}) do
    self:quote(name .. ": " .. (type(value) == "string" and value or vim.json.encode(value)))
  end
end

---@param diff string Unified text.
function Lines:diff(diff)
  local groups = { ["+"] = "Added", ["-"] = "Removed", ["@"] = "Dim" }
  local lines = text.lines(diff)
  local has_header = #lines > 2 and vim.startswith(lines[1], "--- ") and vim.startswith(lines[2], "+++ ")
  for index = has_header and 3 or 1, #lines do
    self:add({ "  │ ", "Dim" }, { lines[index], groups[lines[index]:sub(1, 1)] })
  end
end

---@param line string
---@return subagentd.Chunk[]
local function with_spans(line)
  local chunks, from = {}, 1
  while #chunks < MOST_CHUNKS do
    local code, code_end = line:find("`[^`]+`", from)
    local start, stop = line:find("%*%*[^*]+%*%*", from)
    if code and (not start or code < start) then
      start, stop = code, code_end
    elseif not start then
      break
    end
    table.insert(chunks, { line:sub(from, start - 1) })
    table.insert(chunks, { line:sub(start, stop), start == code and "Code" or "Heading" })
    from = stop + 1
  end
  table.insert(chunks, { line:sub(from) })
  return chunks
end

---A fence that is never closed ends with its message.
---@param body string
function Lines:markdown(body)
  local in_fence = false
  for _, line in ipairs(text.lines(body)) do
    if line:match("^%s*```") then
      in_fence = not in_fence
      self:add({ line, "Dim" })
    elseif in_fence or line:match("^#+ ") then
      self:add({ line, in_fence and "Code" or "Heading" })
    else
      self:add(unpack(with_spans(line)))
    end
  end
end

return Lines
