"""`python -m bayesdec_cli` is `bayesdec`."""

from bayesdec_cli.commands.main import run

run()
