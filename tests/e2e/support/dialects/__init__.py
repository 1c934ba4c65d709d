"""The model APIs as the strict server speaks them. Each module has:

PATH                    its endpoint
read(request)           the messages in Chat Completions' form; an AssertionError is what the vendor would refuse
tools(body)             the names of the tools
events(request, reply)  the stream of a Reply
error(message)          an event that reports an error
frame(event)            an event's bytes
"""

from . import anthropic, chat, ollama, responses

BY_API = {"openai-chat": chat, "openai-responses": responses, "anthropic": anthropic, "ollama": ollama}
BY_PATH = {dialect.PATH: dialect for dialect in BY_API.values()}
