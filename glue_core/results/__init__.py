"""One function for each question that users ask. Pages, commands, routes and Python all call these.

Each returns a `Result`, which gives its JSON, a frame, a chart and a sentence. A command imports
only its own question's module, which keeps it quick.
"""
