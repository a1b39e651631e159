"""Read what an AppTest has drawn."""


def words(at):
    kinds = (at.markdown, at.caption, at.subheader, at.info, at.warning, at.error, at.code)
    return "\n".join(element.value for kind in kinds for element in kind)


def charts(at):
    return at.get("vega_lite_chart")


def cards(at):
    return "".join(html.value for html in at.html if '<div class="gb-card">' in html.value)


def button(at, label):
    return next(found for found in at.button if found.label.startswith(label))


def field(at, label):
    return next(found for found in at.text_input if found.label == label)
