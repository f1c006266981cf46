"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from inflowcast.cli.options import Params, Sets, Weather, gather
from inflowcast.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(asked: bool) -> None:
    if asked:
        from inflowcast.version import describe_version

        print(describe_version())
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Forecast a reservoir's daily inflow and level."""


@app.command()
def inspect(
    file: Path,
    sets: Sets = None,
    weather: Weather = None,
    params: Params = None,
    json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how a file is read, and what is wrong with it."""
    from inflowcast.cli.inspection import print_inspection

    print_inspection(file, gather(sets, weather, params), as_data=json)


@app.command()
def fit(
    record: Path,
    out: Annotated[Path, Option(help="The folder for the forecaster, its hindcast and its report.")],
    sets: Sets = None,
    weather: Weather = None,
    params: Params = None,
    final: Annotated[bool, Option("--final", help="After scoring, refit on every day of the record.")] = False,
) -> None:
    """Fit and score a forecaster, without DVC."""
    from inflowcast import fitting
    from inflowcast.cli.printing import print_fit

    print_fit(fitting.fit(record, out, settings=gather(sets, weather, params), final=final, progress=True), record, out)


@app.command()
def forecast(
    record: Annotated[Path, Argument(help="Recent observations, or a fleet's folder of records.")],
    model: Annotated[Path, Option(help="The forecaster's folder, or a fleet's results.")] = Path("models/forecaster"),
    out: Annotated[Path | None, Option(help="Write the inflow table to this CSV file.")] = None,
    json: Annotated[Path | None, Option(help="Write everything to this JSON file.")] = None,
    chart: Annotated[Path | None, Option(help="Draw a fan chart in this PNG, SVG or PDF file.")] = None,
    level_out: Annotated[Path | None, Option(help="Write the level table to this CSV file.")] = None,
    max_age: Annotated[int | None, Option(min=0, metavar="DAYS", help="Fail if the last inflow is older.")] = None,
    rain: Annotated[
        str | None, Option(help="The coming days' rain: 12,30,0 or a file, which may be an ensemble.")
    ] = None,
    level: Annotated[str | None, Option(help="Today's level, if not the record's.")] = None,
    storage: Annotated[str | None, Option(help="Today's storage, if not the record's.")] = None,
    release: Annotated[str | None, Option(help="The planned release: 40, or 40,60,60, or a file.")] = None,
    threshold: Annotated[str | None, Option(help="Give the chance of reaching this level.")] = None,
    risk: Annotated[
        float | None, Option(help="Find the least steady release that keeps that chance under this.")
    ] = None,
    curve: Annotated[Path | None, Option(help="A level-storage table.")] = None,
    spillway: Annotated[Path | None, Option(help="A table of spillway flow against level.")] = None,
    sets: Sets = None,
    weather: Weather = None,
) -> None:
    """Forecast the days after the record's last. Amounts may carry a unit: --level "1020 ft"."""
    from inflowcast.cli.outputs import Outputs, forecast_fleet, forecast_site

    tables = {"reservoir.curve": curve, "reservoir.spillway": spillway}
    settings = gather(sets, weather) | {key: str(path) for key, path in tables.items() if path}
    asked = {"rain": rain, "level": level, "storage": storage, "release": release, "threshold": threshold, "risk": risk}
    run = forecast_fleet if record.is_dir() else forecast_site
    run(record, model, Outputs(out, level_out, json, chart), settings, max_age, asked)


@app.command()
def init(
    folder: Path,
    data: Annotated[Path | None, Option(help="Your record. Without it, the project gets the sample.")] = None,
    sets: Sets = None,
    weather: Weather = None,
    params: Params = None,
) -> None:
    """Make a git and DVC project for your own reservoir."""
    from inflowcast.project.creation import create_project

    print(create_project(folder, data, gather(sets, weather, params)))


@app.command()
def review(
    base: Annotated[str | None, Argument(help="A branch, commit or DVC experiment. [default: main]")] = None,
    head: Annotated[str | None, Argument(help="The same. [default: the working tree]")] = None,
    check: Annotated[bool, Option("--check", help="Exit with 1 on stale results or a clear regression.")] = False,
) -> None:
    """Say, as a pull-request comment in Markdown, whether the model really got better."""
    from inflowcast.review.comment import review_changes

    outcome = review_changes(Path.cwd(), base, head)
    print(outcome.markdown)
    raise typer.Exit(1 if check and not outcome.passes else 0)


@app.command()
def fleet(
    folder: Annotated[Path, Argument(help="One record a site; SITE.yaml beside it holds that site's settings.")],
    out: Annotated[Path, Option(help="The folder for every site's results.")],
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A trusted Dask cluster to use.")] = None,
    workers: Annotated[int | None, Option(min=1, help="Local workers. [default: one a core]")] = None,
    sets: Sets = None,
    params: Params = None,
) -> None:
    """Fit every record in a folder, on Dask."""
    from inflowcast.cli.printing import print_fleet
    from inflowcast.fleet.running import fit_fleet
    from inflowcast.fleet.sites import unclaimed_settings

    for path in unclaimed_settings(folder):
        if not (params and path.resolve() == params.resolve()):
            print(f"Note: {path} is not used, as no record has its name.")
    sites = fit_fleet(folder, out, gather(sets, params=params), scheduler=scheduler, workers=workers, progress=True)
    print_fleet(sites, out)
    raise typer.Exit(2 if (sites["problem"] != "").any() else 0)


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"Error: {error}. Check the path, its permissions and the free space.", file=sys.stderr)
        sys.exit(2)
