"""One module per command, named as the command. `cli.app.COMMANDS` registers them."""
