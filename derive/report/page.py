"""The frame of every HTML report: one file that loads nothing and runs nothing."""

from importlib.resources import files

from markupsafe import Markup

from derive.report.font import font_face

_FRAME = Markup("""\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}
</main>
</body>
</html>
""")


def page(title: str, body: Markup, style: str = "") -> str:
    """A whole document around `body`. `style` is CSS of our own, added to that of page.css."""
    shared = files("derive.report").joinpath("page.css").read_text(encoding="utf-8")
    return str(_FRAME.format(title=title, body=body, style=Markup(shared + style + font_face(body))))
