"""An agent's mail: the inbox, reading, receipts and posts."""
