"""The panes of the window, one to a file. Each binds a part of the session to some views."""
