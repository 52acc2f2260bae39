import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands.output import write


def _complete(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    from bayesdec_cli.files.loading import examples

    return [name for name in examples() if name.startswith(start)]


@click.command()
@click.argument("name", required=False, shell_complete=_complete)
@click.option("--schema", is_flag=True, help="Print the JSON Schema of problem files, for editors.")
def example(name: str | None, schema: bool) -> None:
    """List the bundled problems, or print one to edit.

    \b
    Example:
      bayesdec example
      bayesdec example vaccine > vaccine.yaml
    """
    if schema:
        from importlib.resources import files

        write(files(bayesdec).joinpath("problem.schema.json").read_text(encoding="utf-8"))
        return
    if name:
        write(bayesdec.example(name))
        return
    from bayesdec_cli.files.loading import example_descriptions
    from bayesdec_cli.output.blocks import Table
    from bayesdec_cli.output.terminal import to_terminal

    rows = list(example_descriptions().items())
    title = "Print one with: bayesdec example NAME > NAME.yaml"
    write(to_terminal([Table(title, ["name", "problem"], rows, words=(0, 1))]))
