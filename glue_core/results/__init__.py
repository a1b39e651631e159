"""One function for each question that users ask. Pages, commands, routes and Python all call these.

An answer declares its tables once (`table.py`), and `glue_core.render` draws them in any format.
A command imports only its own question's module, which keeps it quick.
"""
