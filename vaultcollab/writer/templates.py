"""The text that new cards and logs begin with."""

from string import Template

from vaultcollab import locations
from vaultcollab.context import Context
from vaultcollab.format.notes import markup
from vaultcollab.format.notes.header import STYLE, STYLE_KEY, with_header


def fill(ctx: Context, template: str, **values: str) -> str:
    return Template(locations.template(ctx.config.language, f"cards/{template}")).substitute(values)


def blank_log(ctx: Context, title: str) -> str:
    return with_header({STYLE_KEY: [STYLE]}, fill(ctx, "session.md", title=markup.literal(title))) + "\n"
