vim9script

import autoload './subagentd/session.vim'

# A few words for a status line, such as "3 running, 1 waiting". Never a model's text.
export def Status(): string
  return session.Status()
enddef
