---Shapes other people's text for display.
local M = {}

---@param text string
---@return string[]
function M.lines(text)
  return text == "" and {} or vim.split(text:gsub("\r?\n$", ""), "\r?\n")
end

---@param text string
---@return string
function M.one_line(text)
  return (text:gsub("[%z\1-\31\127]+", " "))
end

---@param text string
---@param bytes integer
---@return string # At most that much of its end, from the start of a character.
function M.tail(text, bytes)
  return (text:sub(-bytes):gsub("^[\128-\191]+", ""))
end

---@param text string
---@param columns integer
---@return string # One line, no wider than that.
function M.fit(text, columns)
  text = M.one_line(text)
  if vim.api.nvim_strwidth(text) <= columns then
    return text
  end
  for count = columns - 1, 0, -1 do
    text = vim.fn.strcharpart(text, 0, count, true)
    if vim.api.nvim_strwidth(text) < columns then
      return text .. "…"
    end
  end
  return ""
end

local CHARACTERS = {
  "^[\194-\223][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^[\225-\236\238\239][\128-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

---JSON must be UTF-8, and a buffer or a file's name need not be.
---@param text string
---@return string # With U+FFFD for what is not.
function M.as_utf8(text)
  return (
    text:gsub("[\128-\255][\128-\191]*", function(bytes)
      for _, pattern in ipairs(CHARACTERS) do
        local character = bytes:match(pattern)
        if character then
          return character == bytes and bytes or character .. "\u{FFFD}"
        end
      end
      return "\u{FFFD}"
    end)
  )
end

---@param milliseconds integer
---@return string
function M.duration(milliseconds)
  local seconds = milliseconds / 1000
  return seconds < 60 and ("%.1fs"):format(seconds) or ("%dm %02ds"):format(seconds / 60, seconds % 60)
end

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("subagentd: " .. M.one_line(message), level)
end

return M
