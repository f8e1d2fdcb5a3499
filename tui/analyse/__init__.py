"""The panes of the Analyse screen."""
