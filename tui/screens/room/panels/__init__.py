"""What each protocol shows beside the chat, one file each. Only these may name a protocol."""
