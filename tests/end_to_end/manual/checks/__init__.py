"""One check for each example of the manual. Every module of this package is loaded.

Expected values come from the input files, from the effects planted in the simulated study, or from the manual itself.
A check receives a command's table, or a Python block's namespace. Register it with `@register_check`.
"""
