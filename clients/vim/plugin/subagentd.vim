if v:version < 900 || !has('channel') || !has('textprop') || !has('popupwin')
  if !has('nvim')
    echomsg 'subagentd needs Vim 9.0 or later, with +channel, +textprop and +popupwin.'
  endif
  finish
endif
vim9script noclear

if exists('g:loaded_subagentd')
  finish
endif
g:loaded_subagentd = true

# Nothing else is loaded, and no daemon is started, until a command is used.
command -bar Subagentd subagentd#commands#Run('open')
for name in ['close', 'toggle', 'new', 'handoff', 'diff', 'undo', 'redo', 'always', 'preview', 'setup', 'trust']
  execute printf('command -bar Subagentd%s subagentd#commands#Run("%s")', toupper(name[0]) .. name[1 :], name)
endfor
for name in ['attach', 'agent', 'model', 'message', 'deny', 'answer']
  execute printf('command -nargs=? Subagentd%s subagentd#commands#Run("%s", <q-args>)',
    toupper(name[0]) .. name[1 :], name)
endfor
command -bar -nargs=? -complete=custom,subagentd#commands#Modes SubagentdMode subagentd#commands#Run('mode', <q-args>)
command -bar -nargs=? -complete=custom,subagentd#commands#Scopes SubagentdAllow {
  subagentd#commands#Run('allow', <q-args>)
}
command -bar -nargs=? SubagentdStop subagentd#commands#Run('stop', <q-args>)
command -range -nargs=? SubagentdAsk subagentd#commands#Run('ask', <q-args>, <range> > 0 ? [<line1>, <line2>] : [])
command -range -bar SubagentdAdd subagentd#commands#Run('add', '', <range> > 0 ? [<line1>, <line2>] : [])

for name in ['open', 'close', 'toggle', 'add', 'new', 'attach', 'agent', 'mode', 'model', 'handoff',
    'stop', 'message', 'diff', 'undo', 'redo', 'allow', 'always', 'deny', 'preview']
  execute printf('nnoremap <Plug>(subagentd-%s) <Cmd>call subagentd#commands#Run("%s")<CR>', name, name)
endfor
xnoremap <Plug>(subagentd-add) <Esc><Cmd>call subagentd#commands#AddSelection()<CR>
