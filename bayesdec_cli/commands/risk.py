import click

import bayesdec_cli as bayesdec
from bayesdec_cli.commands import options
from bayesdec_cli.commands.output import show
from bayesdec_cli.commands.progress import progress_bar


@click.command()
@options.file
@click.option("--policy", "policies", multiple=True, metavar="POLICY", help="Repeatable.")
@options.settings
@options.brief
@options.exact
@options.explain
@options.report_format
def risk(
    file: str | None,
    policies: tuple[str, ...],
    settings: dict[str, str],
    brief: bool,
    exact: bool,
    explain: bool,
    form: str | None,
) -> None:
    """Compare policies with the best one.

    Without --policy it compares optimal, every always- policy, and the file's own.

    \b
    POLICY is a name under the file's 'policies', or one of:
      optimal            the Bayes rule or plan
      always-ACTION      that action, whatever is seen
      random             an even draw among the actions
      x1=a2,*=a1         a rule, observation by observation
      bass<17<salmon     cut points on a measurement
      0.5  or  30,15     a proposed estimate, or search point
      minimax            the rule whose worst state is least bad
      all                every deterministic rule of a small table

    \b
    Example:
      bayesdec example vaccine > vaccine.yaml
      bayesdec risk vaccine.yaml --policy always-a1 --policy 'x4=a1,*=a2'
    """
    with progress_bar():
        risks = bayesdec.risk(options.load(file, settings, exact=exact), policies)
    show(risks, form, brief=brief, explain=explain)
