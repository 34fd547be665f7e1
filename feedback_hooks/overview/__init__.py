"""What spans the channel, the gates and the coach reports."""
