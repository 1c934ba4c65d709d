vim9script
# The one connection to the daemon. It is made at first use, and made again when it is lost.
# An error is {message, code?}: it has no code if the daemon never answered.

import './config.vim'
import './text.vim'
import './wire.vim'

const RETRY_DELAYS_MS = [100, 500, 1000, 2000, 5000, 10000]

var relay: dict<any> = {}
var last_id = 0
var retries = len(RETRY_DELAYS_MS)  # What has never worked is not retried.
var unanswered: dict<dict<func>> = {}
var listeners: dict<list<func(dict<any>)>> = {}

# The name is a notification's method, "connected" or "disconnected".
export def On(name: string, Listener: func(dict<any>))
  listeners[name] = listeners->get(name, []) + [Listener]
enddef

def Emit(name: string, params: dict<any> = {})
  for Listener in listeners->get(name, [])
    Listener(params)
  endfor
enddef

def FailUnanswered(message: string)
  const failed = unanswered->values()
  unanswered = {}
  for request in failed
    request.on_error({message: message})
  endfor
enddef

def OnReply(message: dict<any>)
  retries = 0
  if !unanswered->has_key(message.id)
    return
  endif
  const request = unanswered->remove(message.id)
  if message->has_key('error')
    request.on_error(message.error)
  else
    request.on_result(message.result)
  endif
enddef

def OnMessage(message: dict<any>)
  if message->has_key('method')
    Emit(message.method, message.params)
  elseif type(message.id) == v:t_number
    OnReply(message)
  else
    # A message that the daemon could not read is refused with no id, so it may be any of those that wait.
    FailUnanswered(message.error.message)
  endif
enddef

def OnClose(complaint: string)
  relay = {}
  FailUnanswered('The daemon cannot be reached. ' .. complaint)
  Emit('disconnected')
  if retries < len(RETRY_DELAYS_MS)
    timer_start(RETRY_DELAYS_MS[retries], (_) => Connect())
    retries += 1
  endif
enddef

# Gives the problem, if there is one.
export def Connect(): string
  if IsConnected()
    return ''
  endif
  const command = config.Command('stdio')
  if !executable(command[0])
    return printf('Cannot find the program %s. Put it on PATH, or see :help subagentd-options', command[0])
  endif
  relay = wire.Open(command, OnMessage, OnClose)
  Emit('connected')
  return ''
enddef

export def IsConnected(): bool
  return !empty(relay)
enddef

export def Ignore(_: dict<any>)
enddef

export def Report(error: dict<any>)
  text.Notify(error.message, 'ErrorMsg')
enddef

# For requests that are sent again on reconnecting.
export def ReportRefusal(error: dict<any>)
  if error->has_key('code')
    Report(error)
  endif
enddef

export def Request(method: string, params: dict<any>, OnResult: func = Ignore, OnError: func = Report)
  const problem = Connect()
  if !IsConnected()
    OnError({message: problem})
    return
  endif
  last_id += 1
  unanswered[last_id] = {on_result: OnResult, on_error: OnError}
  wire.Send(relay, {id: last_id, method: method, params: params})
enddef
