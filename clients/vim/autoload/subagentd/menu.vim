vim9script
# Asking the user for a choice or for a line of text.

import './text.vim'

# Each row is a name, and perhaps a description. OnPicked gets its index, unless the menu is dismissed.
export def Pick(title: string, rows: list<list<string>>, OnPicked: func)
  const names = rows->mapnew((_, row) => text.OneLine(row[0]))
  const widest = names->mapnew((_, name) => strwidth(name))->max()
  const room = min([&columns - 8, 100])
  const lines = rows->mapnew((index, row) => text.Fit(printf('%-*S  %s', widest, names[index], row->get(1, '')), room))
  popup_menu(lines, {
    title: ' ' .. text.Fit(title, room) .. ' ',
    maxheight: &lines - 6,
    callback: (_, choice) => {
      if choice > 0
        # Not from the popup's own callback, in which Vim forbids much.
        timer_start(0, (_) => OnPicked(choice - 1))
      endif
    },
  })
  redraw
enddef

# OnWritten gets the text, unless there is none.
export def Input(label: string, OnWritten: func)
  const written = input(text.OneLine(label))
  redraw
  if written != ''
    OnWritten(written)
  endif
enddef
