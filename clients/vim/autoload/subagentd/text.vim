vim9script
# Shapes other people's text for display.

export def Lines(text: string): list<string>
  return text == '' ? [] : text->substitute('\r\=\n$', '', '')->split('\r\=\n', true)
enddef

export def OneLine(text: string): string
  return text->substitute('[[:cntrl:]]\+', ' ', 'g')
enddef

# At most that much of its end, from the start of a character.
export def Tail(text: string, bytes: number): string
  var start = max([0, len(text) - bytes])
  while start > 0 && and(text->strpart(start, 1)->char2nr(), 0xC0) == 0x80
    start += 1
  endwhile
  return text->strpart(start)
enddef

# One line, no wider than that.
export def Fit(text: string, columns: number): string
  const line = OneLine(text)
  if strwidth(line) <= columns
    return line
  endif
  return columns < 1 ? '' : printf('%.*S…', columns - 1, line)
enddef

export def Duration(milliseconds: number): string
  const seconds = milliseconds / 1000
  return seconds < 60 ? printf('%.1fs', milliseconds / 1000.0) : printf('%dm %02ds', seconds / 60, seconds % 60)
enddef

export def Notify(message: string, highlight = 'None')
  execute 'echohl' highlight
  echomsg 'subagentd:' OneLine(message)
  echohl None
enddef

export def Warn(message: string)
  Notify(message, 'WarningMsg')
enddef
