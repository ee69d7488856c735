# SPDX-License-Identifier: GPL-2.0-or-later
"""Reads what the bundled tools print as JSON."""

import json


def objects_of(text, example, **wanted):
    """Returns the lines that one of several examples printed, and that have the wanted members."""
    found = (json.loads(line) for line in text.splitlines() if line.startswith("{"))
    return [each for each in found if {"example": example, **wanted}.items() <= each.items()]


def columns(objects, names):
    return [tuple(each[name] for name in names.split()) for each in objects]
