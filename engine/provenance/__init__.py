"""Working out a room from a program's model calls: who called, which history each call carries on, and where each
stretch of a request came from.

`transcriber` is the entry point. It takes each call through these steps:

    prompts     sets aside what varies in the system prompt, and leaves a signature of the agent's role
    threads     finds the earlier call whose history this one carries on
    matching    finds the messages in each item of the request (`reading`, `quotes`), and adds new ones to `messages`
    reasons     finds the tool call, handoff or selector's choice that led here, which gives a new thread its parent
    agents      decides who made the call, and `names` what to call them
    summaries   works out what the thread has lost, and whether a summary stands for it
    saving      writes the bodies and the `spans` into the call's event

A fork copies its parent's events instead, for as long as it can (`forks`).

The rest is done on reading. `log.calls` gives the calls, and `log.sessions` groups them into chats. An agent's view is
the messages that its latest request held, and `ViewRules.unsent` gives the cause for each of the others.
"""
